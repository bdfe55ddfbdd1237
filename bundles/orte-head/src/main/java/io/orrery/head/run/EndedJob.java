package io.orrery.head.run;

import static java.util.Objects.requireNonNull;

import io.orrery.api.Inspection;
import io.orrery.api.Job;
import io.orrery.api.JobComponent;
import io.orrery.api.JobEvent;
import io.orrery.api.JobResult;
import io.orrery.api.JobSpec;
import io.orrery.api.JobStatus;
import io.orrery.support.SerialExecutor;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** All that is kept of a job that has ended. */
public record EndedJob(JobStatus status, List<JobComponent> components) implements Job {
    static final Inspection NOTHING_TO_SEE = new Inspection(List.of(), "it has ended");
    private static final int LAST_SIGNAL = 64;

    /** Refuses what no job takes, in whichever state. */
    static void requireValid(int rank, int signal) {
        if (signal < 1 || signal > LAST_SIGNAL) {
            throw new IllegalArgumentException(signal + " is not a signal; they go from 1 to " + LAST_SIGNAL);
        }
        if (rank < JobSpec.ALL_RANKS) {
            throw new IllegalArgumentException(rank + " is not a rank");
        }
    }

    @Override
    public int id() {
        return status.id();
    }

    @Override
    public CompletableFuture<JobResult> result() {
        return CompletableFuture.completedFuture(status.result().orElseThrow());
    }

    @Override
    public void listen(Consumer<JobEvent> listener) {
        requireNonNull(listener, "listener");
        // The executor logs what the listener throws, as it does for a running job.
        new SerialExecutor(Runnable::run)
                .execute(
                        () -> listener.accept(new JobEvent.Ended(status.result().orElseThrow())));
    }

    @Override
    public CompletableFuture<Inspection> inspect() {
        return CompletableFuture.completedFuture(NOTHING_TO_SEE);
    }

    @Override
    public void signal(int signal) {
        signal(JobSpec.ALL_RANKS, signal);
    }

    @Override
    public void signal(int rank, int signal) {
        requireValid(rank, signal);
    }

    @Override
    public void cancel(int signal) {
        signal(signal);
    }
}
