package io.orrery.head.run;

import static java.util.Objects.requireNonNull;

import io.orrery.api.Inspection;
import io.orrery.api.Job;
import io.orrery.api.JobComponent;
import io.orrery.api.JobEvent;
import io.orrery.api.JobResult;
import io.orrery.api.JobSpec;
import io.orrery.api.JobStatus;
import io.orrery.api.Program;
import io.orrery.base.Problem;
import io.orrery.base.ProblemException;
import io.orrery.head.nodes.LaunchComponents;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/** A job as its owner sees it, from any thread. */
public final class JobHandle implements Job {
    private static final int MAX_COMMAND_CHARACTERS = 200;

    private final JobParts job;
    private final Executor workers;
    private final Consumer<Consumer<Inspection>> inspector;
    /** Completes on the loop, and so before any of the user's code has run. */
    private final CompletableFuture<Void> ended = new CompletableFuture<>();

    private final CompletableFuture<JobResult> result = new CompletableFuture<>();
    private volatile JobStatus status;
    private volatile List<JobComponent> components = List.of();

    JobHandle(
            int id, JobSpec spec, int size, JobParts job, Executor workers, Consumer<Consumer<Inspection>> inspector) {
        this.job = job;
        this.workers = workers;
        this.inspector = inspector;
        status = new JobStatus(
                id, commandOf(spec), size, Instant.now(), Optional.empty(), Optional.empty(), Optional.empty());
    }

    private static String commandOf(JobSpec spec) {
        var text = new StringJoiner(" : ");
        for (Program program : spec.programs()) {
            text.add(String.join(" ", program.command()));
        }
        return text.length() > MAX_COMMAND_CHARACTERS
                ? text.toString().substring(0, MAX_COMMAND_CHARACTERS) + "..."
                : text.toString();
    }

    void onStarted(int size) {
        JobStatus last = status;
        status = new JobStatus(
                last.id(),
                last.command(),
                size,
                last.submitted(),
                Optional.of(Instant.now()),
                Optional.empty(),
                Optional.empty());
    }

    void onComponents(List<JobComponent> used) {
        components = LaunchComponents.union(components, used);
    }

    @Override
    public List<JobComponent> components() {
        return components;
    }

    JobStatus onEnded(JobResult outcome) {
        JobStatus last = status;
        status = new JobStatus(
                last.id(),
                last.command(),
                last.size(),
                last.submitted(),
                last.started(),
                Optional.of(Instant.now()),
                Optional.of(outcome));
        ended.complete(null);
        return status;
    }

    /** This runs the owner's code. */
    void announce(JobResult outcome) {
        result.complete(outcome);
    }

    /** Completes once the job holds nothing any more. Its owner may not have been told yet. */
    public CompletableFuture<Void> ended() {
        return ended;
    }

    @Override
    public int id() {
        return status.id();
    }

    @Override
    public JobStatus status() {
        return status;
    }

    @Override
    public CompletableFuture<JobResult> result() {
        return result.copy();
    }

    @Override
    public void listen(Consumer<JobEvent> listener) {
        job.events().listen(requireNonNull(listener, "listener"));
    }

    @Override
    public CompletableFuture<Inspection> inspect() {
        var inspection = new CompletableFuture<Inspection>();
        job.guard().execute(() -> inspector.accept(seen -> workers.execute(() -> inspection.complete(seen))));
        return inspection.applyToEither(result.thenApply(over -> EndedJob.NOTHING_TO_SEE), seen -> seen);
    }

    @Override
    public void signal(int signal) {
        signal(JobSpec.ALL_RANKS, signal);
    }

    /** It waits for the loop, which alone knows whether a job that was just submitted has been placed. */
    @Override
    public void signal(int rank, int signal) {
        awaitAccepted(trySignal(rank, signal));
    }

    @Override
    public void warn(int signal) {
        EndedJob.requireValid(JobSpec.ALL_RANKS, signal);
        awaitAccepted(attempt(() -> job.machine().onWarn(id(), signal)));
    }

    private static void awaitAccepted(CompletableFuture<Optional<Problem>> attempt) {
        Optional<Problem> refusal = attempt.join();
        if (refusal.isPresent()) {
            throw new ProblemException(refusal.get());
        }
    }

    /** Completes with the reason, if the signal is refused. */
    public CompletableFuture<Optional<Problem>> trySignal(int rank, int signal) {
        EndedJob.requireValid(rank, signal);
        return attempt(() -> job.machine().onSignal(id(), rank, signal));
    }

    private CompletableFuture<Optional<Problem>> attempt(Runnable event) {
        var refusal = new CompletableFuture<Optional<Problem>>();
        job.guard().execute(() -> {
            try {
                event.run();
                refusal.complete(Optional.empty());
            } catch (ProblemException e) {
                refusal.complete(Optional.of(e.problem()));
            }
        });
        return CompletableFuture.anyOf(refusal, ended).thenApply(either -> refusal.getNow(Optional.empty()));
    }

    @Override
    public void cancel(int signal) {
        EndedJob.requireValid(JobSpec.ALL_RANKS, signal);
        job.guard().execute(() -> job.machine().onCancel(signal));
    }
}
