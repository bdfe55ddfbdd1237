package io.orrery.head.queue;

import io.orrery.api.JobSpec;
import io.orrery.queue.WaitingJob;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** A job in line, as a queue component sees it. */
final class QueuedJob implements WaitingJob {
    final JobQueue.Waiter waiter;
    private final LongSupplier clock;
    private final long since;
    private @Nullable Object shape;

    QueuedJob(JobQueue.Waiter waiter, LongSupplier clock) {
        this.waiter = waiter;
        this.clock = clock;
        since = clock.getAsLong();
    }

    @Override
    public int id() {
        return waiter.id();
    }

    @Override
    public int priority() {
        return spec().priority();
    }

    @Override
    public JobSpec spec() {
        return waiter.spec();
    }

    @Override
    public int size() {
        return waiter.demand().size();
    }

    @Override
    public Optional<Duration> timeLimit() {
        return spec().timeout().filter(limit -> limit.compareTo(Forecast.NEVER) < 0);
    }

    @Override
    public Duration waited() {
        return Duration.ofNanos(clock.getAsLong() - since);
    }

    @Override
    public Object shape() {
        if (shape == null) {
            var parts = new ArrayList<Object>(List.of(size(), spec().parameters()));
            spec().programs()
                    .forEach(program -> parts.add(List.of(program.ranks(), program.hosts(), program.parameters())));
            shape = parts;
        }
        return shape;
    }
}
