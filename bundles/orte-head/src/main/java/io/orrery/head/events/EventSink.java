package io.orrery.head.events;

import io.orrery.api.JobEvent;

/** Takes a job's events. It does not block, and is safe from any thread. */
public interface EventSink {
    void publish(JobEvent event);

    default void warn(String message) {
        publish(new JobEvent.Warning(message));
    }
}
