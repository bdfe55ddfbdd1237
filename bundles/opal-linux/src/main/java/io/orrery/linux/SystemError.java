package io.orrery.linux;

import java.io.IOException;

/** A system call failed. The message is the C library's wording of the error number. */
public final class SystemError extends IOException {
    public static final int ENOENT = 2;
    public static final int EINTR = 4;
    public static final int E2BIG = 7;
    public static final int ENOEXEC = 8;
    public static final int EAGAIN = 11;
    public static final int EACCES = 13;
    public static final int ENFILE = 23;
    public static final int EMFILE = 24;
    public static final int EPIPE = 32;
    public static final int ECONNRESET = 104;
    public static final int ETOOMANYREFS = 109;

    private static final long serialVersionUID = 1;

    private final int errno;

    public SystemError(String message, int errno) {
        super(message);
        this.errno = errno;
    }

    public int errno() {
        return errno;
    }

    /** Returns what a user can do about a shortage, or nothing. */
    public String remedy() {
        return switch (errno) {
            case EMFILE, ENFILE -> "raise the limit on open files (ulimit -n), or run fewer ranks on each node";
            case EAGAIN -> "raise the limit on processes (ulimit -u), or run fewer ranks on each node";
            case E2BIG -> "shorten the arguments or the environment";
            default -> "";
        };
    }
}
