package io.orrery.linux.libc;

import static io.orrery.linux.libc.Libc.GLIBC;

import com.sun.jna.Native;
import io.orrery.linux.SystemError;

/** Finds children that have ended, and leaves them to be reaped. */
public final class Zombies {
    /** There is no such child, living or ended. */
    public static final int NO_CHILD = -1;

    private static final int P_ALL = 0;
    private static final int P_PID = 1;
    private static final int WNOHANG = 1;
    private static final int WEXITED = 4;
    private static final int WNOWAIT = 0x1000000;

    private Zombies() {}

    /** Waits until a child has ended, and returns its pid, or {@link #NO_CHILD}. It may hide others until it is reaped. */
    public static int awaitAny() {
        return peek(P_ALL, 0, 0);
    }

    /** Returns the pid if that child has ended, 0 if it lives, or {@link #NO_CHILD}. */
    public static int check(int pid) {
        return peek(P_PID, pid, WNOHANG);
    }

    private static int peek(int type, int id, int options) {
        int[] info = new int[32];
        while (GLIBC.waitid(type, id, info, options | WEXITED | WNOWAIT) < 0) {
            if (Native.getLastError() != SystemError.EINTR) {
                return NO_CHILD;
            }
        }
        return info[4];
    }
}
