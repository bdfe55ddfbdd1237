package io.orrery.dvm.server;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * Shares the DVM's file descriptors between its clients and the ranks on its own node, so that neither runs out. A
 * client is served only with a {@link Seat}, and a job is submitted only with a {@link Claim}. Does no I/O, and is safe
 * from any thread.
 */
final class Admission {
    /** Its socket, its three streams, a copy of each that does not block, and one more of its input to wait on. */
    static final int PER_CLIENT = 8;

    /** The node's own three, a PMI socket, and the two ends of a relay to PMIx. */
    static final int PER_RANK = 6;

    /** The listeners of its wire-ups, and a file or two. */
    static final int PER_JOB = 4;

    /** Seats that are kept for brief commands, so that {@code kill} and {@code dvm stop} reach a DVM that is full. */
    static final int SPARE_SEATS = 4;

    private final long capacity;
    private final long forAllSlots;
    private final Runnable onRoom;
    private final Set<Claim> waiting = new LinkedHashSet<>();
    private int seats;
    private int spareSeats;
    private long claimedWithinSlots;
    private long claimedBeyondSlots;
    private boolean seatWasRefused;

    /**
     * @param descriptors how many more the process can open
     * @param slots the slots of this node
     * @param onRoom told, on any thread, when a seat that was refused may now be free
     */
    Admission(long descriptors, int slots, Runnable onRoom) {
        capacity = descriptors - SPARE_SEATS * PER_CLIENT;
        forAllSlots = slots * costOf(1);
        this.onRoom = onRoom;
    }

    static long costOf(long ranks) {
        return ranks * PER_RANK + PER_JOB;
    }

    /** Leaves room for a job of one rank for each client, so that such jobs need not wait for a claim. */
    synchronized Optional<Seat> trySeat() {
        long clients = seats + 1L;
        long needed = clients * PER_CLIENT + Math.max(forJobs(0, 0), clients * costOf(1));
        boolean idle = seats == 0 && forJobs(0, 0) == 0;
        if (!waiting.isEmpty() || (needed > capacity && !idle)) {
            seatWasRefused = true;
            return Optional.empty();
        }
        seats++;
        return Optional.of(new Seat(false));
    }

    synchronized Optional<Seat> trySpareSeat() {
        if (spareSeats == SPARE_SEATS) {
            seatWasRefused = true;
            return Optional.empty();
        }
        spareSeats++;
        return Optional.of(new Seat(true));
    }

    /** Claims are granted in order. One that never fits is granted when it is alone, and the node then decides. */
    Claim claim(JobWidth job) {
        var claim = new Claim(job);
        change(() -> waiting.add(claim));
        return claim;
    }

    /** However many jobs wait for slots, only as many ranks run as there are slots. */
    private long forJobs(long moreWithinSlots, long moreBeyondSlots) {
        return Math.min(claimedWithinSlots + moreWithinSlots, forAllSlots) + claimedBeyondSlots + moreBeyondSlots;
    }

    /** Makes a change, and grants what it has made room for. Others' code is called outside the lock. */
    private void change(Runnable step) {
        var granted = new ArrayList<Claim>();
        boolean tell;
        synchronized (this) {
            step.run();
            for (Iterator<Claim> line = waiting.iterator(); line.hasNext(); line.remove()) {
                Claim next = line.next();
                long needed = (long) seats * PER_CLIENT + forJobs(next.withinSlots, next.beyondSlots);
                if (needed > capacity && forJobs(0, 0) > 0) {
                    break;
                }
                claimedWithinSlots += next.withinSlots;
                claimedBeyondSlots += next.beyondSlots;
                granted.add(next);
            }
            tell = seatWasRefused;
            seatWasRefused = false;
        }
        granted.forEach(claim -> claim.granted.complete(null));
        if (tell) {
            onRoom.run();
        }
    }

    /** The descriptors of one client. */
    final class Seat {
        private final boolean spare;
        private boolean left;

        private Seat(boolean spare) {
            this.spare = spare;
        }

        boolean isSpare() {
            return spare;
        }

        /** Repeating it does nothing. */
        void leave() {
            change(() -> {
                if (!left) {
                    left = true;
                    seats -= spare ? 0 : 1;
                    spareSeats -= spare ? 1 : 0;
                }
            });
        }
    }

    /** The descriptors of one job. */
    final class Claim {
        private final CompletableFuture<Void> granted = new CompletableFuture<>();
        private final long withinSlots;
        private final long beyondSlots;
        private boolean released;

        private Claim(JobWidth job) {
            withinSlots = job.mayOversubscribe() ? 0 : costOf(job.ranks());
            beyondSlots = job.mayOversubscribe() ? costOf(job.ranks()) : 0;
        }

        CompletableFuture<Void> granted() {
            return granted;
        }

        /** Gives the descriptors back, or stops waiting for them. Repeating it does nothing. */
        void release() {
            change(() -> {
                if (!released && !waiting.remove(this)) {
                    claimedWithinSlots -= withinSlots;
                    claimedBeyondSlots -= beyondSlots;
                }
                released = true;
            });
        }
    }
}
