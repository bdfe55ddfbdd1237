package io.orrery.linux.process;

import static io.orrery.linux.libc.Libc.GLIBC;

import io.orrery.linux.libc.Zombies;
import io.orrery.support.Workers;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;

/**
 * Does the duty of pid 1, as in a container: it reaps the processes that outlive their parents. Only the owner of the
 * process may start it, and never a guest in another's JVM.
 */
public final class OrphanReaper {
    private static final Duration PAUSE = Duration.ofMillis(100);

    /** Whatever waits for a child that the JDK or a C library started does so at once. */
    private static final int ROUNDS_OF_GRACE = 10;

    /** For each zombie in our own process group, the number of rounds in which it was seen. */
    private final Map<Integer, Integer> sightings = new HashMap<>();

    private OrphanReaper() {}

    public static void start() {
        Workers.daemon("orrery-orphans", new OrphanReaper()::run).start();
    }

    private void run() {
        int spared = Zombies.NO_CHILD;
        while (true) {
            int pid = Zombies.awaitAny();
            if (pid != Zombies.NO_CHILD && reapIfOrphan(pid)) {
                continue;
            }
            if (pid != Zombies.NO_CHILD && pid == spared) {
                // It stays, and hides the others from the wait.
                for (ProcessFacts process : ProcessFacts.all()) {
                    if (process.pid() != pid && process.state().equals("Z")) {
                        reapIfOrphan(process.pid());
                    }
                }
            }
            spared = pid;
            sightings.keySet().removeIf(seen -> Zombies.check(seen) <= 0);
            LockSupport.parkNanos(PAUSE.toNanos());
        }
    }

    private boolean reapIfOrphan(int pid) {
        // In this order: one of ours leaves the list only after it has been reaped.
        if (OwnChildren.mayInclude(pid) || Zombies.check(pid) <= 0) {
            return false;
        }
        if (GLIBC.getpgid(pid) == GLIBC.getpgrp() && sightings.merge(pid, 1, Integer::sum) <= ROUNDS_OF_GRACE) {
            return false;
        }
        sightings.remove(pid);
        Child.waitFor(pid);
        return true;
    }
}
