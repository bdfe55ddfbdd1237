package io.orrery.dvm.commands;

import io.orrery.api.Dvm;
import io.orrery.api.Job;
import io.orrery.api.JobSpec;
import io.orrery.cli.jobline.JobLine;
import io.orrery.command.Invocation;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;

/** One client's command, and what the server offers to the code that runs it. */
public interface Request {
    Invocation invocation();

    Dvm dvm();

    /** Returns the options of {@code dvm start}. */
    JobLine defaults();

    /** Returns threads that may block, as printing to the client does. */
    Executor pool();

    /**
     * Waits until the DVM has descriptors for a job. It never completes if the client leaves first.
     *
     * @return on a thread that may block, what submits the job. The descriptors are kept until that job ends.
     */
    CompletableFuture<Function<JobSpec, Job>> awaitRoomFor(JobLine job);

    /** Completes when the client has left, or the DVM has closed. */
    CompletableFuture<?> over();

    /** Tells the client to pass on what is typed at its terminal. */
    void relayInput();

    /** Ends the DVM. The client is answered when the jobs are gone. */
    void stopDvm();
}
