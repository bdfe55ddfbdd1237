package io.orrery.head.campaign;

import static java.util.Objects.requireNonNull;

import io.orrery.api.ArrayStatus;
import io.orrery.api.EndReason;
import io.orrery.api.Inspection;
import io.orrery.api.Job;
import io.orrery.api.JobComponent;
import io.orrery.api.JobEvent;
import io.orrery.api.JobResult;
import io.orrery.api.JobSpec;
import io.orrery.api.JobStatus;
import io.orrery.api.Stacks;
import io.orrery.api.Subscription;
import io.orrery.api.TimedEvent;
import io.orrery.head.job.Outcome;
import io.orrery.head.journal.Ending;
import io.orrery.linux.Signals;
import io.orrery.support.SerialExecutor;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** All that is kept of a job that has ended. */
record EndedJob(
        JobStatus status,
        EndReason why,
        int attempt,
        Optional<JobSpec> spec,
        Optional<ArrayStatus> tasks,
        List<JobComponent> components)
        implements Job {
    static final Inspection NOTHING_TO_SEE = new Inspection(List.of(), "it has ended");
    static final Stacks NO_STACKS = Stacks.of(List.of(), NOTHING_TO_SEE.explanation());

    private static final int KEPT_FAILED_RANKS = 16;

    static EndedJob of(
            int id,
            Instant submitted,
            JobSpec spec,
            Ending ending,
            Optional<ArrayStatus> tasks,
            List<JobComponent> components) {
        var status = new JobStatus(
                id,
                JobHandle.abridge(spec.toString()),
                ending.size(),
                submitted,
                ending.started(),
                Optional.of(ending.ended()),
                Optional.of(ending.outcome().result()));
        return new EndedJob(
                status,
                ending.outcome().reason(),
                ending.attempt(),
                Optional.of(spec.withoutStreams()),
                tasks,
                components);
    }

    /** Returns one of which only its success is remembered. */
    static EndedJob forgotten(int id) {
        var status = new JobStatus(
                id,
                "",
                0,
                Instant.EPOCH,
                Optional.empty(),
                Optional.of(Instant.EPOCH),
                Optional.of(Outcome.SUCCESS.result()));
        return new EndedJob(status, EndReason.SUCCEEDED, 0, Optional.empty(), Optional.empty(), List.of());
    }

    /** Returns it with the endings of only its first few failed ranks, as it is kept for good. */
    EndedJob abridged() {
        JobResult result = status.result().orElseThrow();
        List<JobResult.RankEnding> failed = result.ranks().stream()
                .filter(rank -> rank.exitCode() != 0 || rank.signal() != 0)
                .limit(KEPT_FAILED_RANKS)
                .toList();
        var shorter = new JobStatus(
                id(),
                status.command(),
                status.size(),
                status.submitted(),
                status.started(),
                status.ended(),
                Optional.of(new JobResult(result.status(), result.failure(), failed)));
        return new EndedJob(shorter, why, attempt, spec, tasks, components);
    }

    /** Refuses what no job takes, in whichever state. */
    static void requireValid(int rank, int signal) {
        if (signal < 1 || signal > Signals.LAST) {
            throw new IllegalArgumentException(signal + " is not a signal; they go from 1 to " + Signals.LAST);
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
    public Optional<EndReason> reason() {
        return Optional.of(why);
    }

    @Override
    public CompletableFuture<JobResult> result() {
        return CompletableFuture.completedFuture(status.result().orElseThrow());
    }

    @Override
    public void listen(Consumer<JobEvent> listener) {
        requireNonNull(listener, "listener");
        subscribe(timed -> listener.accept(timed.event()));
    }

    @Override
    public Subscription subscribe(Consumer<TimedEvent> listener) {
        requireNonNull(listener, "listener");
        TimedEvent last = TimedEvent.of(
                id(),
                status.ended().orElseThrow(),
                new JobEvent.Ended(status.result().orElseThrow()));
        // The executor logs what the listener throws, as it does for a running job.
        new SerialExecutor(Runnable::run).execute(() -> listener.accept(last));
        return () -> {};
    }

    @Override
    public CompletableFuture<Inspection> inspect() {
        return CompletableFuture.completedFuture(NOTHING_TO_SEE);
    }

    @Override
    public CompletableFuture<Stacks> stacks() {
        return CompletableFuture.completedFuture(NO_STACKS);
    }

    @Override
    public boolean isHeld() {
        return false;
    }

    @Override
    public void hold() {}

    @Override
    public void release() {}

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
