package io.orrery.protocol;

/** The statuses that a job can end with, besides its ranks' own. */
public final class ExitStatus {
    public static final int FAILED = 1;
    public static final int TIMED_OUT = 110;
    public static final int NOT_EXECUTABLE = 126;
    public static final int NOT_FOUND = 127;
    public static final int OUTPUT_CLOSED = 141;

    private ExitStatus() {}

    public static int ofSignal(int signal) {
        return 128 + signal;
    }

    /** Only eight bits reach the shell, and a failure must not read as success. */
    public static int ofAbort(int code) {
        return code != 0 && (code & 0xff) == 0 ? FAILED : code & 0xff;
    }
}
