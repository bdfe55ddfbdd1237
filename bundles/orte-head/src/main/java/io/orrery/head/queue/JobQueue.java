package io.orrery.head.queue;

import io.orrery.api.JobSpec;
import io.orrery.base.Problem;
import io.orrery.placement.cluster.Placement;
import io.orrery.queue.Line;
import io.orrery.queue.WaitingJob;
import io.orrery.support.Plural;
import io.orrery.support.Problems;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Gives waiting jobs their slots, in the order that a queue component chooses. Confined to the event loop. */
public final class JobQueue {
    /** A job in the queue. One of its callbacks takes it out, and may put it back. Neither throws. */
    public interface Waiter {
        int id();

        JobSpec spec();

        Demand demand();

        void onGranted(Slots.Grant grant);

        void onRefused(Problem problem);
    }

    /** So many start at most before other events get their turn. */
    private static final int STARTS_AT_ONCE = 64;

    private final Slots slots;
    private final Executor loop;
    private final Supplier<Line> lines;
    private final LongSupplier clock;
    private final Map<Waiter, QueuedJob> waiting = new LinkedHashMap<>();
    private @Nullable Line line;
    private int pauses;
    private boolean advancing;
    private boolean advanceIsDue;

    public JobQueue(Slots slots, Executor loop, Supplier<Line> lines) {
        this.slots = slots;
        this.loop = loop;
        this.lines = lines;
        long began = System.nanoTime();
        clock = () -> System.nanoTime() - began;
    }

    /** The job may start within this call. It does nothing if the job is in line already. */
    public void add(Waiter job) {
        if (!waiting.containsKey(job)) {
            var queued = new QueuedJob(job, clock);
            waiting.put(job, queued);
            callLine(open -> open.add(queued));
            advance();
        }
    }

    public void remove(Waiter job) {
        if (takeOut(job)) {
            onSlotsFreed();
        }
    }

    private boolean takeOut(Waiter job) {
        QueuedJob queued = waiting.remove(job);
        if (queued != null) {
            callLine(open -> open.remove(queued));
        }
        return queued != null;
    }

    /** Starts nothing until the result is run, so that jobs which are about to get in line have their fair turn. Running it again does nothing. */
    public Runnable pause() {
        pauses++;
        var resumed = new AtomicBoolean();
        return () -> {
            if (!resumed.getAndSet(true)) {
                pauses--;
                advance();
            }
        };
    }

    /** Also call it when a node has come or gone, since a job may then fit, or never will. */
    public void onSlotsFreed() {
        if (!advanceIsDue && !waiting.isEmpty()) {
            advanceIsDue = true;
            loop.execute(() -> {
                advanceIsDue = false;
                advance();
            });
        }
    }

    private void advance() {
        if (advancing) {
            return;
        }
        advancing = true;
        try {
            for (int started = 0; pauses == 0 && !waiting.isEmpty() && startNext(); started++) {
                if (started == STARTS_AT_ONCE) {
                    onSlotsFreed();
                    return;
                }
            }
        } finally {
            advancing = false;
        }
    }

    /** Returns whether a job has left the line. */
    private boolean startNext() {
        var room = new Forecast(slots, clock.getAsLong());
        var chosen = new ArrayList<WaitingJob>(1);
        callLine(open -> open.next(room).ifPresent(chosen::add));
        if (chosen.isEmpty() || !(chosen.get(0) instanceof QueuedJob job) || !waiting.containsKey(job.waiter)) {
            return false;
        }
        Optional<Placement> placement;
        try {
            placement = room.placementOf(job);
        } catch (Throwable thrown) {
            takeOut(job.waiter);
            job.waiter.onRefused(Problems.of(thrown));
            return true;
        }
        if (placement.isPresent()) {
            takeOut(job.waiter);
            job.waiter.onGranted(
                    slots.grant(placement.get(), job.waiter.demand().isStaged(), room.endOf(job)));
        }
        return placement.isPresent();
    }

    /** A line that has thrown may have lost jobs, which would then wait for ever. */
    private void callLine(Consumer<Line> call) {
        try {
            if (line == null) {
                line = lines.get();
            }
            call.accept(line);
        } catch (Throwable thrown) {
            List<Waiter> lost = List.copyOf(waiting.keySet());
            waiting.clear();
            line = null;
            lost.forEach(job -> job.onRefused(Problems.of(thrown)));
        }
    }

    /** Says why a job has not left the queue, if it is in it. */
    public Optional<String> explain(Waiter job) {
        QueuedJob own = waiting.get(job);
        if (own == null) {
            return Optional.empty();
        }
        long ahead = waiting.values().stream()
                .filter(other -> WaitingJob.ORDER.compare(other, own) < 0)
                .count();
        return Optional.of(
                ahead > 0
                        ? "it is queued behind " + Plural.of(ahead, "job") + ", of which job "
                                + Collections.min(waiting.values(), WaitingJob.ORDER)
                                        .id() + " is next"
                        : "it is first in the queue, and waits for "
                                + job.demand().describe() + " for "
                                + Plural.of(job.demand().size(), "rank") + "; free slots: " + slots.freeSlots());
    }
}
