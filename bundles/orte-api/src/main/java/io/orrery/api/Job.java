package io.orrery.api;

import java.util.concurrent.CompletableFuture;
import org.osgi.annotation.versioning.ProviderType;

/** A job that has been accepted. */
@ProviderType
public interface Job {
    /** Returns its number in its virtual machine, from 1. */
    int id();

    /** Completes, never exceptionally, once every rank is gone, the output is written and nothing is left behind. */
    CompletableFuture<JobResult> result();

    /** Sends a signal to the process group of each rank. */
    void signal(int signal);

    /** Ends the job as SIGTERM ends {@code orrery run}: the ranks get SIGTERM, then SIGKILL, and the status is 143. */
    default void cancel() {
        cancel(15);
    }

    /** Ends the job because its owner got this signal. A second call skips the grace period. */
    void cancel(int signal);
}
