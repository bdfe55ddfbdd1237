package io.orrery.head.events;

import static java.util.Objects.requireNonNull;

import io.orrery.api.JobEvent;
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
    private final class Subscriber implements Subscription {
        private final Executor thread;
        private volatile @Nullable Consumer<TimedEvent> listener;

        Subscriber(Consumer<TimedEvent> listener, Executor thread) {
            this.listener = listener;
            this.thread = thread;
        }

        void deliver(TimedEvent event) {
            thread.execute(() -> {
                Consumer<TimedEvent> still = listener;
                if (still != null) {
                    still.accept(event);
                }
            });
        }

        @Override
        public void close() {
            listener = null;
            synchronized (JobEvents.this) {
                subscribers.remove(this);
            }
        }
    }

    private final Consumer<JobEvent> first;
    private final List<JobEvent> early = new ArrayList<>();
    private final List<Subscriber> subscribers = new ArrayList<>();
    private int job;
    private @Nullable Executor pool;
    private @Nullable TimedEvent ending;

    public JobEvents(Consumer<JobEvent> first) {
        this.first = first;
    }

    /** Until then events wait, because a job's settings are read before it is accepted. */
    public synchronized void deliverOn(int id, Executor executor, Optional<EventLog> log) {
        if (pool == null) {
            job = id;
            pool = executor;
            subscribe(timed -> first.accept(timed.event()));
            log.ifPresent(file -> subscribers.add(new Subscriber(file::append, Runnable::run)));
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

    public synchronized Subscription subscribe(Consumer<TimedEvent> listener) {
        var subscriber = new Subscriber(listener, new SerialExecutor(requireNonNull(pool)));
        if (ending == null) {
            subscribers.add(subscriber);
        } else {
            subscriber.deliver(ending);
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
        TimedEvent timed = TimedEvent.of(job, Instant.now(), event).inRun(task, attempt);
        for (Subscriber subscriber : List.copyOf(subscribers)) {
            subscriber.deliver(timed);
        }
        if (event instanceof JobEvent.Ended) {
            ending = timed;
            subscribers.clear();
        }
    }
}
