package io.orrery.head.campaign;

import static java.util.Objects.requireNonNull;

import io.orrery.api.DvmEvent;
import io.orrery.api.EndReason;
import io.orrery.api.Inspection;
import io.orrery.api.JobEvent;
import io.orrery.api.JobResult;
import io.orrery.api.JobSpec;
import io.orrery.api.Output;
import io.orrery.api.Stacks;
import io.orrery.api.TaskArray;
import io.orrery.base.Problem;
import io.orrery.head.history.DvmEvents;
import io.orrery.head.input.InputPump;
import io.orrery.head.job.Outcome;
import io.orrery.head.job.Verdict;
import io.orrery.head.journal.Ending;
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
import java.nio.file.Path;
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
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A job that has not ended. It gets in line when nothing holds it back, starts a {@link Run} for each grant, and ends after the last. An end is shown to anyone only
 * once the journal has it. Confined to the event loop once it is built.
 */
final class LiveJob implements JobQueue.Waiter {
    /** How long the queue waits for the jobs that follow this one, when it has given its slots back. */
    private static final Duration HANDOVER_PATIENCE = Duration.ofMillis(500);

    /** When an allocation ends, its ranks and daemons may die a moment before the head hears of it. Such a job is interrupted, and has not failed. */
    private static final Duration DOUBT = Duration.ofSeconds(2);

    final Submission submission;
    final JobGuard guard;
    final Output output;
    private final CampaignServices services;
    private final Attempts attempts;
    private final Optional<Tally> tally;
    private final JobHandle handle;
    private final Runs runs;
    private final Set<Integer> awaited = new TreeSet<>();
    private final List<LiveJob> followers = new ArrayList<>();
    private final long began = System.nanoTime();
    /** Dropped while it waits behind very many others, and then read again. */
    private @Nullable JobSettings settings;

    private Optional<InputStream> input;
    private volatile boolean held;
    private boolean admitted;
    private boolean hasRun;
    private Optional<Verdict> stop = Optional.empty();
    /** The virtual machine is closing, and a journal will run the job again. */
    private boolean interrupted;
    /** Of a job that is no array. */
    private @Nullable Outcome lastOutcome;

    private @Nullable Duration lastRunTime;
    private boolean isLastOutcomeFinal;
    private int runsWithSlots;
    private int unrecordedTasks;
    private boolean ending;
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
                if (!hasRun) {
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
        admitted = true;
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
        } else if (held == now || ending) {
            answer.accept(Optional.empty());
        } else {
            held = now;
            services.history().accept(DvmEvents.held(id(), now));
            services.journal().held(id(), now, () -> answer.accept(Optional.empty()));
            advance();
        }
    }

    /** Gets in line, leaves it or ends, as is due. */
    private void advance() {
        if (admitted && !held && awaited.isEmpty() && attempts.hasNext() && isWithinLimit()) {
            services.head().queue().add(this);
            return;
        }
        services.head().queue().remove(this);
        if (attempts.isOver() && unrecordedTasks == 0 && !ending) {
            ending = true;
            finish();
        }
    }

    private boolean isWithinLimit() {
        OptionalInt given = spec().array().isPresent() ? spec().array().get().limit() : OptionalInt.of(1);
        // Tasks that may oversubscribe always fit, and would all start at once. Any others keep their place in line.
        return given.isPresent()
                ? attempts.running() < given.getAsInt()
                : runsWithSlots <= services.head().slots().total();
    }

    @Override
    public void onGranted(Slots.Grant grant) {
        var run = new Run(this, services, attempts.next(), grant);
        runs.add(run);
        runsWithSlots++;
        tally.ifPresent(Tally::onStarted);
        guard.run(() -> {
            handle.onStarted(grant.placement().size(), run.attempt.number());
            if (!services.isForOneJob()) {
                HostPool pool = services.head().daemons().cluster().pool();
                services.history()
                        .accept(DvmEvents.started(id(), run.task, run.attempt.number(), grant.placement(), pool));
            }
            start(run);
            advance();
        });
    }

    private void start(Run run) {
        boolean isFirst = !hasRun;
        hasRun = true;
        if (settings != null) {
            run.start(settings, isFirst);
            return;
        }
        // Its warnings were given when it was submitted.
        var unused = CompletableFuture.supplyAsync(
                        () -> services.settings().apply(spec(), warning -> {}),
                        services.platform().workers())
                .whenCompleteAsync(
                        (read, error) -> guard.defer(() -> {
                            if (error == null) {
                                settings = read;
                                run.start(read, isFirst);
                            } else {
                                run.callOff(Verdict.failed(Problems.of(error)));
                            }
                        }),
                        guard);
    }

    @Override
    public void onRefused(Problem problem) {
        guard.run(() -> {
            // It is out of line now, and must not get back while the doubt lasts.
            admitted = false;
            unlessInterrupted(true, () -> stop(Verdict.failed(EndReason.REFUSED, problem)));
        });
    }

    private void unlessInterrupted(boolean isDoubtful, Runnable step) {
        if (isDoubtful && services.journal().isKept() && stop.isEmpty()) {
            guard.after(DOUBT, step);
        } else {
            step.run();
        }
    }

    void onRanksGone() {
        runsWithSlots--;
        if (!followers.isEmpty() && !attempts.hasNext() && attempts.running() == 1) {
            resumeQueue.run();
            resumeQueue = services.head().queue().pause();
            guard.after(HANDOVER_PATIENCE, resumeQueue);
        }
    }

    void onRunEnded(Run run, Outcome outcome) {
        int status = outcome.result().status();
        boolean isDoubtful = outcome.reason() == EndReason.NODE_LOST
                || IntStream.of(Signals.TERM, Signals.KILL, Signals.HUP)
                        .anyMatch(signal -> status == ExitStatus.ofSignal(signal));
        unlessInterrupted(isDoubtful, () -> settle(run, outcome));
    }

    private void settle(Run run, Outcome outcome) {
        runs.remove(run);
        int number = run.attempt.number();
        boolean again = attempts.onEnded(run.attempt, outcome.reason());
        if (tally.isEmpty()) {
            lastOutcome = outcome;
            lastRunTime = again ? null : run.runTime();
            isLastOutcomeFinal = !again;
        }
        if (again) {
            tally.ifPresent(Tally::onStopped);
            services.journal().retrying(id(), run.task, number + 1);
            services.history()
                    .accept(DvmEvents.after(
                            run.runTime(),
                            DvmEvents.ended(DvmEvent.Kind.RETRYING, id(), run.task, number, run.item, outcome)));
            run.publish(new JobEvent.Warning(
                    (run.task.isPresent() ? "task " + run.task.getAsInt() + " of " : "") + "job " + id()
                            + " has failed, and is run again (retry " + (number + 1) + " of " + spec().retries() + "): "
                            + outcome.result().failure().map(Problem::what).orElse("")));
            resumeQueue.run();
        } else if (tally.isPresent()) {
            settleTask(run, outcome, tally.get());
        }
        advance();
    }

    private void settleTask(Run run, Outcome outcome, Tally tasks) {
        if (outcome.reason() == EndReason.CANCELLED && stop.isEmpty()) {
            // The reader of the output has left, and would miss that of the other tasks too.
            stop(new Verdict(
                    outcome.reason(),
                    outcome.result().status(),
                    outcome.result().failure()));
        }
        if (interrupted && !outcome.succeeded()) {
            tasks.onStopped();
            return;
        }
        unrecordedTasks++;
        services.journal()
                .taskEnded(
                        id(),
                        run.task.orElseThrow(),
                        outcome,
                        () -> guard.execute(() -> {
                            unrecordedTasks--;
                            tasks.onEnded(run.task.orElseThrow(), outcome);
                            services.history()
                                    .accept(DvmEvents.after(
                                            run.runTime(),
                                            DvmEvents.ended(
                                                    DvmEvent.Kind.ENDED,
                                                    id(),
                                                    run.task,
                                                    run.attempt.number(),
                                                    run.item,
                                                    outcome)));
                            advance();
                        }));
    }

    /** Starts nothing more. What runs goes on. */
    void stop(Verdict verdict) {
        if (stop.isEmpty() && !ending) {
            stop = Optional.of(verdict);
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
        interrupted = services.journal().isKept() && stop.isEmpty() && !ending;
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

    private void finish() {
        // A retry that no longer fits says less than the failure that it follows.
        boolean runDecides =
                lastOutcome != null && (isLastOutcomeFinal || stop.orElseThrow().reason() == EndReason.REFUSED);
        Outcome outcome = runDecides
                ? requireNonNull(lastOutcome)
                : (tally.isPresent()
                                ? tally.get().outcome(id(), stop)
                                : stop.orElseThrow().withoutRanks())
                        .reworded(advice());
        Optional<Path> file =
                runDecides || interrupted ? Optional.empty() : spec().outputFileOf(id(), OptionalInt.empty());
        if (file.isPresent()) {
            new OutputNotes(spec(), file.get(), false, services.platform().workers(), guard)
                    .finish(outcome, () -> record(outcome));
        } else {
            record(outcome);
        }
    }

    private void record(Outcome outcome) {
        Ending kept = handle.endingOf(outcome);
        if (!services.journal().isKept()) {
            end(kept, true);
        } else if (interrupted && !outcome.succeeded()) {
            end(kept, false);
        } else {
            services.journal().ended(id(), kept, () -> guard.execute(() -> end(kept, true)));
        }
    }

    /** @param isForGood false if a journal will run it again */
    private void end(Ending kept, boolean isForGood) {
        guard.close();
        services.table().onEnded(handle.onEnded(kept));
        if (isForGood && !services.isForOneJob()) {
            services.history()
                    .accept(DvmEvents.after(
                            lastRunTime,
                            DvmEvents.ended(
                                    DvmEvent.Kind.ENDED,
                                    id(),
                                    OptionalInt.empty(),
                                    kept.attempt(),
                                    Optional.empty(),
                                    kept.outcome())));
        }
        services.platform().workers().execute(() -> announce(kept.outcome().result()));
        takeInput()
                .ifPresent(unread -> new InputPump(unread, false, warning -> {})
                        .close(services.platform().workers()));
        Runnable resume = services.head().queue().pause();
        for (LiveJob follower : followers) {
            follower.guard.run(
                    () -> follower.onAwaitedEnded(id(), kept.outcome().reason()));
        }
        followers.clear();
        resumeQueue.run();
        resume.run();
    }

    /** This may block. */
    private void announce(JobResult result) {
        var last = new JobEvent.Ended(result);
        try {
            services.afterOnlyJob().ifPresent(Runnable::run);
            submission.log().ifPresent(log -> log.finish(last));
        } finally {
            submission.events().publish(last);
            handle.announce(result);
        }
    }
}
