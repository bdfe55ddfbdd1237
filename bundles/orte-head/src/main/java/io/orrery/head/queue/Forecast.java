package io.orrery.head.queue;

import io.orrery.base.ProblemException;
import io.orrery.placement.cluster.Placement;
import io.orrery.queue.Room;
import io.orrery.queue.WaitingJob;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Answers a queue component's questions about one moment, from what the running jobs hold and from their time limits. */
final class Forecast implements Room {
    /** A time limit this long is never reached. */
    static final Duration NEVER = Duration.ofDays(36_500);

    private final Slots slots;
    private final long now;
    private final Map<WaitingJob, Optional<Placement>> placements = new HashMap<>();
    private @Nullable List<Slots.Tenancy> tenancies;

    Forecast(Slots slots, long now) {
        this.slots = slots;
        this.now = now;
    }

    /** @throws ProblemException if the job can never fit */
    Optional<Placement> placementOf(WaitingJob job) {
        return placements.computeIfAbsent(job, first -> slots.find(demandOf(job)));
    }

    private static Demand demandOf(WaitingJob job) {
        return ((QueuedJob) job).waiter.demand();
    }

    /** Returns until when the job would hold its slots, if it started now. */
    long endOf(WaitingJob job) {
        return job.timeLimit().isPresent() ? now + job.timeLimit().get().toNanos() : Slots.Tenancy.NO_LIMIT;
    }

    @Override
    public boolean fits(WaitingJob job) {
        try {
            return placementOf(job).isPresent();
        } catch (RuntimeException never) {
            // The queue meets this again when it starts the job, and then refuses that job alone.
            return true;
        }
    }

    @Override
    public Optional<Duration> longestWaitOf(WaitingJob job) {
        if (fits(job)) {
            return Optional.of(Duration.ZERO);
        }
        List<Slots.Tenancy> held = tenancies();
        // It does not fit once this many jobs have ended, and does once that many have.
        int tooFew = 0;
        int enough = held.size();
        while (enough - tooFew > 1) {
            int ended = (tooFew + enough) / 2;
            if (slots.find(demandOf(job), held.subList(ended, held.size())).isPresent()) {
                enough = ended;
            } else {
                tooFew = ended;
            }
        }
        long until = held.get(enough - 1).until();
        return until == Slots.Tenancy.NO_LIMIT
                ? Optional.empty()
                : Optional.of(Duration.ofNanos(Math.max(0, until - now)));
    }

    @Override
    public boolean fitsBeside(WaitingJob job, WaitingJob other, Duration delay) {
        try {
            Optional<Placement> placement = placementOf(job);
            if (placement.isEmpty()) {
                return false;
            }
            long then = now + (delay.compareTo(NEVER) < 0 ? delay : NEVER).toNanos();
            var held = new ArrayList<>(tenancies());
            held.add(new Slots.Tenancy(placement.get(), endOf(job)));
            held.removeIf(tenancy -> tenancy.until() <= then);
            return slots.find(demandOf(other), held).isPresent();
        } catch (ProblemException never) {
            return fits(job);
        }
    }

    private List<Slots.Tenancy> tenancies() {
        if (tenancies == null) {
            tenancies = slots.tenancies();
        }
        return tenancies;
    }

    @Override
    public int freeSlots() {
        return slots.freeSlots();
    }
}
