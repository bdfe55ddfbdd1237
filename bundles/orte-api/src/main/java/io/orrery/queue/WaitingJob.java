package io.orrery.queue;

import io.orrery.api.JobSpec;
import java.time.Duration;
import java.util.Comparator;
import java.util.Optional;
import org.osgi.annotation.versioning.ProviderType;

/** A job, or the next task of an array, that is in line. */
@ProviderType
public interface WaitingJob {
    /** Higher priorities first, and then as they were submitted. No two jobs in one line are equal by it. */
    Comparator<WaitingJob> ORDER = (one, other) -> one.priority() != other.priority()
            ? Integer.compare(other.priority(), one.priority())
            : Integer.compare(one.id(), other.id());

    int id();

    int priority();

    /** Returns the name, labels and all else that was submitted. */
    JobSpec spec();

    /** Returns its number of ranks. */
    int size();

    /** Returns how long it may run, unless that is unknown. */
    Optional<Duration> timeLimit();

    /** Returns how long it has been in line. */
    Duration waited();

    /** Returns a value that is equal for jobs that ask for the same ranks, hosts and variables. If one of those finds no room, neither will the others. */
    Object shape();
}
