package io.orrery.linux.process;

import static io.orrery.linux.libc.Libc.GLIBC;

import java.util.HashSet;
import java.util.Set;

/**
 * The children that {@link Spawn} has started and nobody has reaped yet, which {@link OrphanReaper} must spare. The list is
 * static because children belong to the whole process. Safe from any thread.
 */
final class OwnChildren {
    private static final Set<Integer> PIDS = new HashSet<>();
    private static int starts;

    private OwnChildren() {}

    static synchronized void beginStart() {
        starts++;
    }

    static synchronized void endStart() {
        starts--;
    }

    static synchronized void add(int pid) {
        PIDS.add(pid);
    }

    static synchronized void remove(int pid) {
        PIDS.remove(pid);
    }

    /** A child can end before its start has returned its pid. By then it leads a process group, as all of ours do. */
    static synchronized boolean mayInclude(int pid) {
        return PIDS.contains(pid) || (starts > 0 && GLIBC.getpgid(pid) == pid);
    }
}
