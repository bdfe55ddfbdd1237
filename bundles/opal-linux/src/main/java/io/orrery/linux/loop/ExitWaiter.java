package io.orrery.linux.loop;

import io.orrery.linux.libc.Zombies;
import io.orrery.support.Workers;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;

/**
 * Learns of the end of children where the kernel has no pidfd, with one thread for all and no signal handler. The thread
 * waits for any child of the process without reaping it. While one that is not ours lies unreaped, that wait returns at
 * once, so the thread then asks about each of ours in turn.
 */
final class ExitWaiter {
    private static final long LONGEST_PAUSE_MILLIS = 32;
    private static final Duration LOSS_CHECK = Duration.ofSeconds(2);

    private final EventLoop loop;
    private final Map<Integer, Runnable> reapers = new HashMap<>();
    private boolean closed;
    private boolean checkingForLosses;

    ExitWaiter(EventLoop loop) {
        this.loop = loop;
        Workers.daemon("orrery-exits", this::run).start();
    }

    /** Call this on the loop. */
    synchronized void watch(int pid, Runnable reaper) {
        reapers.put(pid, reaper);
        notifyAll();
        scheduleLossCheck();
    }

    /** The thread ends when the last watched child has. */
    synchronized void close() {
        closed = true;
        notifyAll();
    }

    private void run() {
        int stranger = 0;
        long pause = 1;
        while (awaitWork()) {
            int pid = Zombies.awaitAny();
            if (reap(pid)) {
                continue;
            }
            // Most often it is about to be watched, or reaped by its owner.
            if (pid == stranger) {
                reapEach(state -> state != 0);
            }
            pause = pid == stranger ? Math.min(2 * pause, LONGEST_PAUSE_MILLIS) : 1;
            stranger = pid;
            sleep(pause);
        }
    }

    private synchronized boolean awaitWork() {
        while (reapers.isEmpty() && !closed) {
            sleep(0);
        }
        return !reapers.isEmpty();
    }

    /** Waits for a call of {@link #watch} or {@link #close}, or for so long, unless that is 0. */
    @SuppressWarnings("WaitNotInLoop") // Its callers loop.
    private synchronized void sleep(long millis) {
        try {
            wait(millis);
        } catch (InterruptedException e) {
            // A host may interrupt any thread, and the children must still be reaped.
        }
    }

    private boolean reap(int pid) {
        Runnable reaper;
        synchronized (this) {
            reaper = reapers.remove(pid);
        }
        if (reaper != null) {
            reaper.run();
        }
        return reaper != null;
    }

    /** @param wanted tests what {@link Zombies#check} returns */
    private void reapEach(IntPredicate wanted) {
        List<Integer> watched;
        synchronized (this) {
            watched = List.copyOf(reapers.keySet());
        }
        for (int pid : watched) {
            if (wanted.test(Zombies.check(pid))) {
                reap(pid);
            }
        }
    }

    /** A host that reaps every child, or ignores SIGCHLD, takes ours away without waking the thread. */
    private synchronized void scheduleLossCheck() {
        if (!checkingForLosses && !reapers.isEmpty()) {
            checkingForLosses = true;
            loop.after(LOSS_CHECK, this::checkForLosses);
        }
    }

    private synchronized void checkForLosses() {
        checkingForLosses = false;
        reapEach(state -> state == Zombies.NO_CHILD);
        scheduleLossCheck();
    }
}
