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
import io.orrery.base.Problem;
import io.orrery.base.ProblemException;
import io.orrery.head.events.JobEvents;
import io.orrery.head.job.Outcome;
import io.orrery.head.journal.Ending;
import io.orrery.head.nodes.LaunchComponents;
import io.orrery.head.run.HeadPlatform;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** A job that was live when it was looked up, as its owner sees it from any thread. */
public final class JobHandle implements Job {
    private static final int MAX_COMMAND_CHARACTERS = 200;

    private final LiveJob job;
    private final JobEvents events;
    private final Optional<Tally> tally;
    private final HeadPlatform platform;
    /** Completes on the loop, and so before any of the user's code has run. */
    private final CompletableFuture<EndedJob> ended = new CompletableFuture<>();

    private final CompletableFuture<JobResult> result = new CompletableFuture<>();
    private volatile JobStatus status;
    private volatile List<JobComponent> components = List.of();
    private volatile int attempt;

    JobHandle(LiveJob job, Submission submission, Optional<Tally> tally, HeadPlatform platform) {
        this.job = job;
        this.tally = tally;
        this.platform = platform;
        events = submission.events();
        status = new JobStatus(
                submission.id(),
                abridge(submission.spec().toString()),
                submission.demand().size(),
                submission.time(),
                Optional.empty(),
                Optional.empty(),
                Optional.empty());
    }

    static String abridge(String text) {
        return text.length() > MAX_COMMAND_CHARACTERS ? text.substring(0, MAX_COMMAND_CHARACTERS) + "..." : text;
    }

    void onStarted(int size, int number) {
        JobStatus last = status;
        attempt = tally.isPresent() ? 0 : number;
        status = new JobStatus(
                last.id(),
                last.command(),
                size,
                last.submitted(),
                last.started().isPresent() ? last.started() : Optional.of(Instant.now()),
                Optional.empty(),
                Optional.empty());
    }

    void onComponents(List<JobComponent> used) {
        if (!components.containsAll(used)) {
            components = LaunchComponents.union(components, used);
        }
    }

    Ending endingOf(Outcome outcome) {
        return new Ending(outcome, status.size(), status.started(), Instant.now(), attempt);
    }

    EndedJob onEnded(Ending ending) {
        EndedJob kept = EndedJob.of(id(), status.submitted(), job.spec(), ending, tasks(), components);
        ended.complete(kept);
        return kept;
    }

    /** This runs the owner's code. */
    void announce(JobResult outcome) {
        result.complete(outcome);
    }

    /** Completes once the job holds nothing any more. Its owner may not have been told yet. */
    CompletableFuture<?> ended() {
        return ended;
    }

    @Override
    public int id() {
        return status.id();
    }

    @Override
    public JobStatus status() {
        return ended.isDone() ? ended.join().status() : status;
    }

    @Override
    public List<JobComponent> components() {
        return components;
    }

    @Override
    public Optional<JobSpec> spec() {
        return Optional.of(job.spec().withoutStreams());
    }

    @Override
    public Optional<EndReason> reason() {
        return ended.isDone() ? ended.join().reason() : Optional.empty();
    }

    @Override
    public int attempt() {
        return attempt;
    }

    @Override
    public Optional<ArrayStatus> tasks() {
        return tally.isPresent() ? Optional.of(tally.get().status()) : Optional.empty();
    }

    @Override
    public boolean isHeld() {
        return job.isHeld() && !ended.isDone();
    }

    @Override
    public void hold() {
        awaitAccepted(ask(answer -> job.setHeld(true, answer)));
    }

    @Override
    public void release() {
        awaitAccepted(ask(answer -> job.setHeld(false, answer)));
    }

    @Override
    public CompletableFuture<JobResult> result() {
        return result.copy();
    }

    @Override
    public void listen(Consumer<JobEvent> listener) {
        requireNonNull(listener, "listener");
        subscribe(timed -> listener.accept(timed.event()));
    }

    @Override
    public Subscription subscribe(Consumer<TimedEvent> listener) {
        return events.subscribe(requireNonNull(listener, "listener"));
    }

    @Override
    public CompletableFuture<Inspection> inspect() {
        var inspection = new CompletableFuture<Inspection>();
        job.guard.execute(() -> job.inspect(seen -> platform.workers().execute(() -> inspection.complete(seen))));
        return inspection.applyToEither(result.thenApply(over -> EndedJob.NOTHING_TO_SEE), seen -> seen);
    }

    @Override
    public CompletableFuture<Stacks> stacks() {
        var stacks = new CompletableFuture<Stacks>();
        job.guard.execute(() -> job.stacks(taken -> platform.workers().execute(() -> stacks.complete(taken))));
        return stacks.applyToEither(result.thenApply(over -> EndedJob.NO_STACKS), taken -> taken);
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
        awaitAccepted(ask(answer -> answer.accept(job.runs().warn(signal))));
    }

    /** Completes with the reason, if the signal is refused. */
    public CompletableFuture<Optional<Problem>> trySignal(int rank, int signal) {
        EndedJob.requireValid(rank, signal);
        return ask(answer -> answer.accept(job.runs().signal(rank, signal)));
    }

    /** As {@link #hold} or {@link #release}, without waiting. */
    public CompletableFuture<Optional<Problem>> tryHold(boolean held) {
        return ask(answer -> job.setHeld(held, answer));
    }

    private static void awaitAccepted(CompletableFuture<Optional<Problem>> request) {
        Optional<Problem> refusal = request.join();
        if (refusal.isPresent()) {
            throw new ProblemException(refusal.get());
        }
    }

    /** Makes a request on the loop. A job that ends first refuses nothing. */
    private CompletableFuture<Optional<Problem>> ask(Consumer<Consumer<Optional<Problem>>> request) {
        var refusal = new CompletableFuture<Optional<Problem>>();
        job.guard.execute(() -> request.accept(refusal::complete));
        return CompletableFuture.anyOf(refusal, ended).thenApply(either -> refusal.getNow(Optional.empty()));
    }

    @Override
    public void cancel(int signal) {
        EndedJob.requireValid(JobSpec.ALL_RANKS, signal);
        job.guard.execute(() -> job.cancel(signal));
    }
}
