package io.orrery.head;

import io.orrery.api.JobEvent;
import io.orrery.support.SerialExecutor;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Delivers a job's events to its listener, in order and off the event thread. Safe from any thread. */
final class JobEvents {
    private final Consumer<JobEvent> listener;
    private final List<JobEvent> early = new ArrayList<>();
    private @Nullable Executor deliverer;

    JobEvents(Consumer<JobEvent> listener) {
        this.listener = listener;
    }

    /** Until then events wait, because a job's settings are read before its virtual machine exists. */
    synchronized void deliverOn(Executor executor) {
        deliverer = new SerialExecutor(executor);
        for (JobEvent event : early) {
            publish(event);
        }
        early.clear();
    }

    synchronized void publish(JobEvent event) {
        if (deliverer == null) {
            early.add(event);
        } else {
            deliverer.execute(() -> listener.accept(event));
        }
    }

    void warn(String message) {
        publish(new JobEvent.Warning(message));
    }
}
