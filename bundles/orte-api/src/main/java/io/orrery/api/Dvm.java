package io.orrery.api;

import org.osgi.annotation.versioning.ProviderType;

/** A distributed virtual machine: daemons on a set of nodes, ready to run jobs. */
@ProviderType
public interface Dvm extends AutoCloseable {
    /**
     * Runs a job, as soon as enough slots are free.
     *
     * @throws ProblemException if the job is refused before anything has started
     */
    Job submit(JobSpec job);

    /** Cancels the jobs that are left, waits for them to end, and frees everything. Repeating it does nothing. */
    @Override
    void close();
}
