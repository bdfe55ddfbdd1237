package io.orrery.queue;

import java.time.Duration;
import java.util.Optional;
import org.osgi.annotation.versioning.ProviderType;

/** The free resources of a virtual machine, during one call of {@link Line#next}. Each method but {@link #freeSlots} costs about as much as placing a job. */
@ProviderType
public interface Room {
    /** Returns whether the job can start now. It is also true for one that can never fit again, as after the loss of a node, so that it leaves the line and is refused. */
    boolean fits(WaitingJob job);

    /** Returns how long the job waits at most, if nothing else starts. It is empty if it needs what a job without a time limit holds. */
    Optional<Duration> longestWaitOf(WaitingJob job);

    /** Returns whether the job fits now, and the other would still fit beside it once this delay has passed. */
    boolean fitsBeside(WaitingJob job, WaitingJob other, Duration delay);

    /** Returns how many slots no job holds. */
    int freeSlots();
}
