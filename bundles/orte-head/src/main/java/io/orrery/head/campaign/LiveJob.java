package io.orrery.head.campaign;

import io.orrery.api.EndReason;
import io.orrery.api.Inspection;
import io.orrery.api.JobSpec;
import io.orrery.api.Output;
import io.orrery.api.Stacks;
import io.orrery.api.TaskArray;
import io.orrery.base.Problem;
import io.orrery.head.history.DvmEvents;
import io.orrery.head.input.InputPump;
import io.orrery.head.job.Outcome;
import io.orrery.head.job.Verdict;
import io.orrery.head.journal.StoredJob;
import io.orrery.head.output.SharedOutput;
import io.orrery.head.queue.Demand;
import io.orrery.head.queue.JobQueue;
import io.orrery.head.queue.Slots;
import io.orrery.head.settings.JobSettings;
import io.orrery.headline.Headline;
import io.orrery.linux.Signals;
import io.orrery.placement.hosts.HostPool;
import io.orrery.protocol.ExitStatus;
import io.orrery.support.Advice;
import io.orrery.support.JobGuard;
import io.orrery.support.Problems;
import io.orrery.support.json.JsonObject;
import java.io.InputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A job that has not ended. It gets in line when nothing holds it back, starts a {@link Run} for each grant, and has its {@link Conclusion} end it after the
 * last. Confined to the event loop once it is built.
 */
final class LiveJob implements JobQueue.Waiter {
    /** How long the queue waits for the jobs that follow this one, when it has given its slots back. */
    private static final Duration HANDOVER_PATIENCE = Duration.ofMillis(500);

    /**
     * When an allocation ends, its ranks and daemons may die a moment before the head is told to close. So a failure of that kind waits this long before the
     * journal gets it. If the machine closes meanwhile, the job counts as interrupted, and is run again.
     */
    private static final Duration CLOSING_MAY_FOLLOW = Duration.ofSeconds(2);

    private enum State {
        /** It waits for the daemons. */
        NEW,
        ADMITTED,
        /** The queue has turned it away, and it stays out of line while {@link #CLOSING_MAY_FOLLOW}. */
        REFUSED,
        ENDING
    }

    final Submission submission;
    final JobGuard guard;
    final Output output;
    private final CampaignServices services;
    private final Attempts attempts;
    private final Optional<Tally> tally;
    private final JobHandle handle;
    private final Runs runs;
    private final Conclusion conclusion;
    private final Set<Integer> awaited = new TreeSet<>();
    private final List<LiveJob> followers = new ArrayList<>();
    private final long began = System.nanoTime();
    /** Dropped while it waits behind very many others, and then read again. */
    private @Nullable JobSettings settings;

    private Optional<InputStream> input;
    private volatile boolean held;
    private State state = State.NEW;
    private Runnable resumeQueue = () -> {};

    LiveJob(
            Submission submission,
            @Nullable JobSettings settings,
            Optional<StoredJob> stored,
            CampaignServices services) {
        this.submission = submission;
        this.settings = settings;
        this.services = services;
        JobSpec spec = submission.spec();
        Optional<TaskArray> array = spec.array();
        BitSet ended = stored.isPresent() ? stored.get().endedTasks() : new BitSet();
        guard = new JobGuard(services.platform().loop(), this::onThrown);
        output = array.isPresent() && !spec.isDetached() ? SharedOutput.around(spec.output()) : spec.output();
        input = spec.input();
        held = stored.isPresent() ? stored.get().isHeld() : spec.isHeld();
        attempts = new Attempts(
                array.isPresent() ? array.get().size() : 1,
                spec.retries(),
                ended,
                stored.isPresent() ? stored.get().nextAttempts() : Map.of());
        tally = array.isEmpty()
                ? Optional.empty()
                : Optional.of(new Tally(
                        array.get(),
                        ended.cardinality(),
                        stored.map(StoredJob::failures).orElse(List.of())));
        runs = new Runs(submission.id());
        handle = new JobHandle(this, submission, tally, services.platform());
        conclusion = new Conclusion(submission, handle, tally, guard, services);
    }

    @Override
    public int id() {
        return submission.id();
    }

    @Override
    public JobSpec spec() {
        return submission.spec();
    }

    @Override
    public Demand demand() {
        return submission.demand();
    }

    Advice advice() {
        return Advice.of(spec().parameters());
    }

    JobHandle handle() {
        return handle;
    }

    Runs runs() {
        return runs;
    }

    /** Safe from any thread. */
    boolean isHeld() {
        return held;
    }

    boolean sharesOneFile() {
        return spec().outputFileOf(id(), OptionalInt.empty()).isPresent();
    }

    Optional<InputStream> takeInput() {
        Optional<InputStream> taken = input;
        input = Optional.empty();
        return taken;
    }

    /** The time of a virtual machine's only job runs while the daemons start. */
    void startClockEarly() {
        if (spec().timeout().isPresent()) {
            Duration limit = spec().timeout().get();
            guard.after(limit, () -> {
                if (attempts.begun() == 0) {
                    stop(Verdict.timedOut(limit, whyItWaits()));
                }
            });
        }
    }

    Duration timeUsed() {
        return services.isForOneJob() ? Duration.ofNanos(System.nanoTime() - began) : Duration.ZERO;
    }

    /** The daemons are ready. */
    void admit() {
        var ended = new ArrayList<Integer>();
        for (Set<Integer> ids : List.of(spec().after(), spec().afterAny())) {
            for (int id : ids) {
                LiveJob other = services.table().live(id);
                if (other == null) {
                    ended.add(id);
                } else if (awaited.add(id)) {
                    other.followers.add(this);
                }
            }
        }
        for (int id : ended) {
            onAwaitedEnded(id, services.table().reasonOf(id).orElseThrow());
        }
        state = state == State.NEW ? State.ADMITTED : state;
        advance();
    }

    private void onAwaitedEnded(int id, EndReason reason) {
        awaited.remove(id);
        if (reason != EndReason.SUCCEEDED && spec().after().contains(id)) {
            stop(Verdict.failed(
                    EndReason.DEPENDENCY,
                    new Problem(
                            Headline.DEPENDENCY_FAILED.with(id()),
                            "it waited for job " + id + ", which ended with the reason '" + JsonObject.word(reason)
                                    + "'",
                            "")));
        }
        advance();
    }

    void setHeld(boolean now, Consumer<Optional<Problem>> answer) {
        if (services.isForOneJob()) {
            answer.accept(now ? Optional.of(Campaign.needsQueue("be held")) : Optional.empty());
        } else if (held == now || state == State.ENDING) {
            answer.accept(Optional.empty());
        } else {
            held = now;
            services.setup().history().accept(DvmEvents.held(id(), now));
            services.journal().held(id(), now, () -> answer.accept(Optional.empty()));
            advance();
        }
    }

    /** Gets in line, leaves it or ends, as is due. */
    private void advance() {
        if (state == State.ADMITTED && !held && awaited.isEmpty() && attempts.hasNext() && isWithinLimit()) {
            services.head().queue().add(this);
            return;
        }
        services.head().queue().remove(this);
        if (attempts.isOver() && conclusion.isUpToDate() && state != State.ENDING) {
            state = State.ENDING;
            conclusion.conclude(this::onEnded);
        }
    }

    private boolean isWithinLimit() {
        OptionalInt given = spec().array().isPresent() ? spec().array().get().limit() : OptionalInt.of(1);
        // Tasks that may oversubscribe always fit, and would all start at once. Any others keep their place in line.
        return given.isPresent()
                ? attempts.running() < given.getAsInt()
                : runs.withSlots() <= services.head().slots().total();
    }

    @Override
    public void onGranted(Slots.Grant grant) {
        boolean isFirst = attempts.begun() == 0;
        var run = new Run(this, services, attempts.next(), isFirst, grant);
        runs.add(run);
        tally.ifPresent(Tally::onStarted);
        guard.run(() -> {
            handle.onStarted(grant.placement().size(), run.attempt.number());
            if (!services.isForOneJob()) {
                HostPool pool = services.head().daemons().cluster().pool();
                services.setup().history().accept(DvmEvents.started(run.id(), grant.placement(), pool));
            }
            start(run);
            advance();
        });
    }

    private void start(Run run) {

        if (settings != null) {
            run.start(settings);
            return;
        }
        // Its warnings were given when it was submitted.
        var unused = CompletableFuture.supplyAsync(
                        () -> services.setup().settings().apply(spec(), warning -> {}),
                        services.platform().workers())
                .whenCompleteAsync(
                        (read, error) -> guard.defer(() -> {
                            if (error == null) {
                                settings = read;
                                run.start(read);
                            } else {
                                run.callOff(Verdict.failed(Problems.of(error)));
                            }
                        }),
                        guard);
    }

    @Override
    public void onRefused(Problem problem) {
        guard.run(() -> {
            state = State.REFUSED;
            onceClosingIsRuledOut(() -> stop(Verdict.failed(EndReason.REFUSED, problem)));
        });
    }

    private void onceClosingIsRuledOut(Runnable step) {
        if (services.journal().isKept() && !conclusion.isStopped()) {
            guard.after(CLOSING_MAY_FOLLOW, step);
        } else {
            step.run();
        }
    }

    void onRanksGone() {
        runs.onSlotsGivenBack();
        if (!followers.isEmpty() && !attempts.hasNext() && attempts.running() == 1) {
            resumeQueue.run();
            resumeQueue = services.head().queue().pause();
            guard.after(HANDOVER_PATIENCE, resumeQueue);
        }
    }

    void onRunEnded(Run run, Outcome outcome) {
        int status = outcome.result().status();
        boolean mayBeAllocationsEnd = outcome.reason() == EndReason.NODE_LOST
                || status == ExitStatus.ofSignal(Signals.TERM)
                || status == ExitStatus.ofSignal(Signals.KILL)
                || status == ExitStatus.ofSignal(Signals.HUP);
        if (mayBeAllocationsEnd) {
            onceClosingIsRuledOut(() -> settle(run, outcome));
        } else {
            settle(run, outcome);
        }
    }

    private void settle(Run run, Outcome outcome) {
        runs.remove(run);
        if (attempts.onEnded(run.attempt, outcome.reason())) {
            conclusion.onRetry(run, outcome);
            resumeQueue.run();
        } else {
            if (outcome.reason() == EndReason.CANCELLED && tally.isPresent()) {
                // The reader of the output has left, and would miss that of the other tasks too.
                stop(new Verdict(
                        outcome.reason(),
                        outcome.result().status(),
                        outcome.result().failure()));
            }
            conclusion.onLastRun(run, outcome, this::advance);
        }
        advance();
    }

    /** Starts nothing more. What runs goes on. */
    void stop(Verdict verdict) {
        stop(verdict, false);
    }

    private void stop(Verdict verdict, boolean byClosing) {
        if (!conclusion.isStopped() && state != State.ENDING) {
            conclusion.onStopped(verdict, byClosing);
            attempts.stop();
            // Not within this call: a long chain of failed dependencies would grow the stack, and a task may be half
            // settled.
            services.head().queue().remove(this);
            guard.execute(this::advance);
        }
    }

    void cancel(int signal) {
        stop(Verdict.cancelled(signal));
        runs.end(Verdict.cancelled(signal), runner -> runner.cancel(signal));
    }

    /** The virtual machine is closing. */
    void interrupt() {
        stop(Verdict.cancelled(Signals.TERM), true);
        cancel(Signals.TERM);
    }

    void giveUp(Problem problem) {
        stop(Verdict.failed(problem));
        runs.end(Verdict.failed(problem), runner -> runner.giveUp(problem));
    }

    void onBug(Problem problem) {
        stop(Verdict.failed(problem));
        runs.end(Verdict.failed(problem), runner -> runner.onBug(problem));
    }

    private void onThrown(Throwable thrown) {
        services.platform().workers().execute(() -> Problems.log("job " + id() + ": " + Problems.traceOf(thrown)));
        onBug(Problems.of(thrown));
    }

    void inspect(Consumer<Inspection> then) {
        if (runs.isEmpty()) {
            then.accept(new Inspection(List.of(), whyItWaits()));
        } else {
            runs.inspect(then);
        }
    }

    void stacks(Consumer<Stacks> then) {
        if (runs.isEmpty()) {
            then.accept(Stacks.of(List.of(), whyItWaits()));
        } else {
            runs.stacks(then);
        }
    }

    private String whyItWaits() {
        if (attempts.isOver()) {
            return "its end is being recorded";
        }
        if (held) {
            return "it is held";
        }
        if (!awaited.isEmpty()) {
            return "it waits for " + (awaited.size() == 1 ? "job " : "jobs ")
                    + JobHandle.abridge(awaited.stream().map(String::valueOf).collect(Collectors.joining(",")));
        }
        return services.head().queue().explain(this).orElse("its daemons are still starting");
    }

    private void onEnded(EndReason reason) {
        takeInput().ifPresent(unread -> InputPump.closeIn(services.platform().workers(), unread, warning -> {}));
        Runnable resume = services.head().queue().pause();
        for (LiveJob follower : followers) {
            follower.guard.run(() -> follower.onAwaitedEnded(id(), reason));
        }
        followers.clear();
        resumeQueue.run();
        resume.run();
    }
}
