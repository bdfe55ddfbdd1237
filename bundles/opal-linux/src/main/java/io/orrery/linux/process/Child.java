package io.orrery.linux.process;

import static io.orrery.linux.libc.Libc.GLIBC;

import com.sun.jna.Native;
import io.orrery.linux.Signals;
import io.orrery.linux.SystemError;
import io.orrery.linux.descriptor.Descriptors;
import io.orrery.linux.loop.EventLoop;
import java.util.function.Consumer;

/** A process that we started and must reap. It leads the process group that has its pid. */
public final class Child {
    /**
     * How a process ended.
     *
     * @param signal what killed it, or 0 if it exited with {@code code}
     */
    public record Exit(int code, int signal) {}

    private static final long SYS_PIDFD_OPEN = 434;
    private static final int P_PID = 1;
    private static final int WEXITED = 4;
    private static final int CLD_EXITED = 1;

    private final int pid;
    /** {@link Descriptors#NONE} before Linux 5.3, and under a container's filter that forbids the call. */
    private final int pidfd;

    private Child(int pid, int pidfd) {
        this.pid = pid;
        this.pidfd = pidfd;
    }

    static Child adopt(int pid) {
        OwnChildren.add(pid);
        return new Child(pid, Math.max(Descriptors.NONE, (int) GLIBC.syscall(SYS_PIDFD_OPEN, pid, 0)));
    }

    public int pid() {
        return pid;
    }

    /** Reaps the process when it ends, and tells the listener on the loop. Call this there, once, and never with {@link #killAndReap}. */
    public void onExit(EventLoop loop, Consumer<Exit> listener) {
        if (pidfd == Descriptors.NONE) {
            loop.whenEnded(pid, () -> {
                Exit exit = reap(pid);
                loop.execute(() -> listener.accept(exit));
            });
            return;
        }
        var watch = new EventLoop.Watch[1];
        watch[0] = loop.onReadable(pidfd, () -> {
            watch[0].close();
            listener.accept(reap(pid));
        });
    }

    /** Ends the whole group, and waits for the process. */
    public Exit killAndReap() {
        ProcessGroups.signal(pid, Signals.KILL);
        Descriptors.close(pidfd);
        return reap(pid);
    }

    private static Exit reap(int pid) {
        Exit exit = waitFor(pid);
        OwnChildren.remove(pid);
        return exit;
    }

    /** Waits for this one child: waiting for any would steal those of the JDK, and of a host. */
    static Exit waitFor(int pid) {
        int[] info = new int[32];
        while (GLIBC.waitid(P_PID, pid, info, WEXITED) < 0) {
            if (Native.getLastError() != SystemError.EINTR) {
                // Someone else reaped it, and its status is lost. That must not pass for success.
                return new Exit(255, 0);
            }
        }
        return info[2] == CLD_EXITED ? new Exit(info[6], 0) : new Exit(0, info[6]);
    }
}
