package io.orrery.linux.process;

import static io.orrery.linux.libc.Libc.GLIBC;

import com.sun.jna.Platform;
import io.orrery.base.RawText;
import io.orrery.linux.Signals;
import io.orrery.linux.SystemError;
import io.orrery.linux.libc.Libc;
import io.orrery.support.TextFile;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.OptionalInt;

/** Facts about the running process. */
public final class ThisProcess {
    private static final int RLIMIT_NOFILE = 7;
    /** Room for the kernel's largest NR_CPUS, 8192. */
    private static final int MASK_WORDS = 128;

    private ThisProcess() {}

    public static int id() {
        return GLIBC.getpid();
    }

    /** Returns the kernel's number for the calling thread. */
    public static int threadId() {
        return (int) GLIBC.syscall(Platform.isIntel() ? 186 : 178, 0, 0);
    }

    /** Returns the child that a thread of this process started last, of those that have not been reaped. */
    public static OptionalInt newestChildOf(int thread) {
        try {
            List<String> children =
                    TextFile.words(Files.readString(Path.of("/proc/self/task/" + thread + "/children")));
            return children.isEmpty()
                    ? OptionalInt.empty()
                    : OptionalInt.of(Integer.parseInt(children.get(children.size() - 1)));
        } catch (IOException notInThisKernel) {
            return OptionalInt.empty();
        }
    }

    public static int userId() {
        return GLIBC.getuid();
    }

    public static String hostName() {
        byte[] name = new byte[256];
        GLIBC.gethostname(name, name.length - 1);
        int length = 0;
        while (name[length] != 0) {
            length++;
        }
        return RawText.decode(Arrays.copyOf(name, length));
    }

    /** Returns the CPUs that the calling thread may run on, by OS number. The kernel applies the cgroup's set. */
    public static BitSet allowedCpus() {
        long[] mask = new long[MASK_WORDS];
        GLIBC.sched_getaffinity(0, (long) MASK_WORDS * Long.BYTES, mask);
        return BitSet.valueOf(mask);
    }

    /** Binds the calling thread, and so the processes that it starts from then on. */
    public static void bindThread(BitSet cpus) throws SystemError {
        long[] mask = Arrays.copyOf(cpus.toLongArray(), MASK_WORDS);
        Libc.check("sched_setaffinity", GLIBC.sched_setaffinity(0, (long) MASK_WORDS * Long.BYTES, mask));
    }

    /** Binds all threads, and so those that they start. */
    public static void bindAllThreads(BitSet cpus) {
        long[] mask = Arrays.copyOf(cpus.toLongArray(), MASK_WORDS);
        for (String thread : Objects.requireNonNullElse(new File("/proc/self/task").list(), new String[0])) {
            GLIBC.sched_setaffinity(Integer.parseInt(thread), (long) MASK_WORDS * Long.BYTES, mask);
        }
    }

    /** Sends a signal to the calling thread, so it has had its effect when this returns. */
    public static void raise(int signal) {
        GLIBC.raise(signal);
    }

    public static void signal(int signal) {
        GLIBC.kill(id(), signal);
    }

    public static boolean hasControllingTerminal() {
        int terminal = GLIBC.open(Libc.cString("/dev/tty"), Libc.O_NONBLOCK | Libc.O_CLOEXEC, 0);
        if (terminal >= 0) {
            GLIBC.close(terminal);
        }
        return terminal >= 0;
    }

    public static long descriptorLimit() {
        long[] limits = new long[2];
        GLIBC.getrlimit(RLIMIT_NOFILE, limits);
        return limits[0];
    }

    public static int openDescriptors() {
        String[] open = new File("/proc/self/fd").list();
        return open == null ? Integer.MAX_VALUE : open.length;
    }

    /** Ends the process by SIGABRT, although the launcher catches that signal to pass it on to ranks. */
    public static void abort() {
        long defaultAction = 0;
        GLIBC.signal(Signals.ABRT, defaultAction);
        signal(Signals.ABRT);
    }

    /** Ends the process at once. The JVM's own exit waits 300 ms for any thread that is in a system call. */
    public static void exit(int status) {
        GLIBC._exit(status);
    }
}
