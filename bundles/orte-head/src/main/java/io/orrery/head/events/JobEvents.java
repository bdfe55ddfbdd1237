package io.orrery.head.events;

import static java.util.Objects.requireNonNull;

import io.orrery.api.JobEvent;
import io.orrery.support.SerialExecutor;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Delivers a job's events to each listener, in order and off the event thread. Safe from any thread. */
public final class JobEvents {
    private record Subscriber(Consumer<JobEvent> listener, Executor thread) {
        void deliver(JobEvent event) {
            thread.execute(() -> listener.accept(event));
        }
    }

    private final Consumer<JobEvent> first;
    private final List<JobEvent> early = new ArrayList<>();
    private final List<Subscriber> subscribers = new ArrayList<>();
    private @Nullable Executor pool;
    private JobEvent.@Nullable Ended ending;

    public JobEvents(Consumer<JobEvent> first) {
        this.first = first;
    }

    /** Until then events wait, because a job's settings are read before it is accepted. */
    public synchronized void deliverOn(Executor executor, Optional<EventLog> log) {
        if (pool == null) {
            pool = executor;
            listen(first);
            log.ifPresent(file -> subscribers.add(new Subscriber(file::append, Runnable::run)));
            for (JobEvent event : early) {
                publish(event);
            }
            early.clear();
        }
    }

    /** Delivers the warnings of a job that is refused, here and now: one may be what explains the refusal. */
    public void deliverBeforeRefusal() {
        deliverOn(Runnable::run, Optional.empty());
    }

    public synchronized void listen(Consumer<JobEvent> listener) {
        var subscriber = new Subscriber(listener, new SerialExecutor(requireNonNull(pool)));
        if (ending == null) {
            subscribers.add(subscriber);
        } else {
            subscriber.deliver(ending);
        }
    }

    public synchronized void publish(JobEvent event) {
        if (pool == null) {
            early.add(event);
        }
        for (Subscriber subscriber : subscribers) {
            subscriber.deliver(event);
        }
        if (event instanceof JobEvent.Ended last) {
            ending = last;
            subscribers.clear();
        }
    }

    public void warn(String message) {
        publish(new JobEvent.Warning(message));
    }
}
