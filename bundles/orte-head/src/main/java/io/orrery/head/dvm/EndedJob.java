package io.orrery.head.dvm;

import io.orrery.api.Inspection;
import io.orrery.api.Job;
import io.orrery.api.JobEvent;
import io.orrery.api.JobResult;
import io.orrery.api.JobStatus;
import io.orrery.support.SerialExecutor;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** All that is kept of a job that has ended. */
record EndedJob(JobStatus status) implements Job {
    static final Inspection NOTHING_TO_SEE = new Inspection(List.of(), "it has ended");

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
        new SerialExecutor(Runnable::run)
                .execute(
                        () -> listener.accept(new JobEvent.Ended(status.result().orElseThrow())));
    }

    @Override
    public CompletableFuture<Inspection> inspect() {
        return CompletableFuture.completedFuture(NOTHING_TO_SEE);
    }

    @Override
    public void signal(int signal) {}

    @Override
    public void signal(int rank, int signal) {}

    @Override
    public void cancel(int signal) {}
}
