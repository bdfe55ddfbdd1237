package io.orrery.head.events;

import static java.util.Objects.requireNonNull;

import io.orrery.api.JobEvent;
import io.orrery.api.JobSpec;
import io.orrery.api.Subscription;
import io.orrery.api.TimedEvent;
import io.orrery.support.SerialExecutor;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Delivers a job's events to each listener, in order and off the event thread. Safe from any thread. */
public final class JobEvents implements EventSink {
    /** What the events of one report have in common. */
    private record Stamp(int job, Instant time, OptionalInt task, int attempt) {
        TimedEvent on(JobEvent event) {
            return TimedEvent.of(job, time, event).inRun(task, attempt);
        }
    }

    private interface Listener {
        void accept(JobEvent event, Stamp stamp);
    }

    private final class Subscriber implements Subscription {
        private final Executor thread;
        private volatile @Nullable Listener listener;

        Subscriber(Listener listener, Executor thread) {
            this.listener = listener;
            this.thread = thread;
        }

        void deliver(List<JobEvent> events, Stamp stamp) {
            thread.execute(() -> events.forEach(event -> tell(event, stamp)));
        }

        private void tell(JobEvent event, Stamp stamp) {
            Listener still = listener;
            try {
                if (still != null) {
                    still.accept(event, stamp);
                }
            } catch (RuntimeException | Error e) {
                System.getLogger("io.orrery").log(System.Logger.Level.WARNING, "a listener failed", e);
            }
        }

        @Override
        public void close() {
            listener = null;
            synchronized (JobEvents.this) {
                subscribers.remove(this);
            }
        }
    }

    private final Optional<Consumer<JobEvent>> first;
    private final List<JobEvent> early = new ArrayList<>();
    private final List<Subscriber> subscribers = new ArrayList<>();
    private int job;
    private @Nullable Executor pool;
    /** Gives a subscriber the last event, once there has been one. */
    private @Nullable Consumer<Subscriber> ending;

    /** The job's own listener, if it has one, is the first. */
    public JobEvents(JobSpec job) {
        first = job.hasListener() ? Optional.of(job.listener()) : Optional.empty();
    }

    /** Until then events wait, because a job's settings are read before it is accepted. */
    public synchronized void deliverOn(int id, Executor executor, Optional<EventLog> log) {
        if (pool == null) {
            job = id;
            pool = executor;
            first.ifPresent(listener -> add((event, stamp) -> listener.accept(event)));
            log.ifPresent(file ->
                    subscribers.add(new Subscriber((event, stamp) -> file.append(stamp.on(event)), Runnable::run)));
            for (JobEvent event : early) {
                publish(event);
            }
            early.clear();
        }
    }

    /** Delivers the warnings of a job that is refused, here and now: one may be what explains the refusal. */
    public void deliverBeforeRefusal() {
        deliverOn(0, Runnable::run, Optional.empty());
    }

    public Subscription subscribe(Consumer<TimedEvent> listener) {
        return add((event, stamp) -> listener.accept(stamp.on(event)));
    }

    private synchronized Subscription add(Listener listener) {
        var subscriber = new Subscriber(listener, new SerialExecutor(requireNonNull(pool)));
        if (ending == null) {
            subscribers.add(subscriber);
        } else {
            ending.accept(subscriber);
        }
        return subscriber;
    }

    @Override
    public void publish(JobEvent event) {
        publish(event, OptionalInt.empty(), 0);
    }

    /** Publishes an event of one run. */
    public synchronized void publish(JobEvent event, OptionalInt task, int attempt) {
        if (pool == null) {
            early.add(event);
            return;
        }
        if (event instanceof JobEvent.Ended) {
            var stamp = new Stamp(job, Instant.now(), task, attempt);
            ending = subscriber -> subscriber.deliver(List.of(event), stamp);
            List.copyOf(subscribers).forEach(ending);
            subscribers.clear();
        } else {
            publishEach(List.of(event), task, attempt);
        }
    }

    /** Publishes events of one run of an accepted job. Each listener reads the list on its own thread. */
    public synchronized void publishEach(List<JobEvent> events, OptionalInt task, int attempt) {
        if (!subscribers.isEmpty()) {
            var stamp = new Stamp(job, Instant.now(), task, attempt);
            for (Subscriber subscriber : List.copyOf(subscribers)) {
                subscriber.deliver(events, stamp);
            }
        }
    }
}
