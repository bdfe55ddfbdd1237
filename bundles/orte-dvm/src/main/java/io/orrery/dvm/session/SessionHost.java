package io.orrery.dvm.session;

import io.orrery.api.Dvm;
import io.orrery.api.Job;
import io.orrery.api.JobSpec;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/** What the server offers to the session of a program. */
public interface SessionHost {
    Dvm dvm();

    /** Returns threads that may block. */
    Executor pool();

    /**
     * Submits a job once the DVM has descriptors for it. This blocks.
     *
     * @param gone completes if the program leaves, which ends the wait
     */
    Job submit(JobSpec job, CompletableFuture<?> gone);

    /** Ends the DVM. The session is finished when the jobs are gone. */
    void stopDvm();
}
