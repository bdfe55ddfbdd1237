package io.orrery.head.dvm;

import io.orrery.api.Inspection;
import io.orrery.api.Job;
import io.orrery.api.JobEvent;
import io.orrery.api.JobResult;
import io.orrery.api.JobSpec;
import io.orrery.api.JobStatus;
import io.orrery.api.Output;
import io.orrery.api.Program;
import io.orrery.base.Problem;
import io.orrery.base.ProblemException;
import io.orrery.head.events.EventLog;
import io.orrery.head.events.JobEvents;
import io.orrery.head.events.Notices;
import io.orrery.head.events.Timeline;
import io.orrery.head.input.InputPump;
import io.orrery.head.job.Endings;
import io.orrery.head.job.Inspector;
import io.orrery.head.job.Roster;
import io.orrery.head.job.World;
import io.orrery.head.output.JobFiles;
import io.orrery.head.output.OutputPump;
import io.orrery.head.queue.Demand;
import io.orrery.head.queue.Slots;
import io.orrery.head.reports.NodeReports;
import io.orrery.head.reports.PlacementReports;
import io.orrery.head.settings.JobSettings;
import io.orrery.linux.Signals;
import io.orrery.linux.descriptor.DescriptorInput;
import io.orrery.linux.loop.EventLoop;
import io.orrery.linux.process.Limits;
import io.orrery.mca.Variable;
import io.orrery.protocol.ExitStatus;
import io.orrery.protocol.Question;
import io.orrery.support.Reasons;
import io.orrery.wireup.Universe;
import java.io.InputStream;
import java.math.BigDecimal;
import java.nio.channels.ClosedChannelException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One job at the head, with all that it spawns: queued, launched, then flushed. The methods of {@link Job} are safe
 * from any thread; the rest belongs to the event loop.
 */
public final class JobRunner implements Job {
    private static final Variable<Boolean> LINE_BUFFERED = Variable.flag(
                    "iof_base_line_buffered",
                    "Give each rank a terminal as its standard output, so that C programs flush each line")
            .atLevel(3);
    public static final Variable<Boolean> DO_NOT_LAUNCH = Variable.flag(
            "orte_do_not_launch",
            "Allocate and place the job, print the reports that are asked for, and start nothing");
    private static final Variable<Boolean> CHILDREN_APART = Variable.flag(
            "orte_report_child_jobs_separately",
            "Where non-zero exits do not end the job, those of spawned ranks give a warning and not the status");
    public static final List<Variable<?>> VARIABLES = List.of(LINE_BUFFERED, DO_NOT_LAUNCH, CHILDREN_APART);
    private static final int MAX_COMMAND_CHARACTERS = 200;

    public final Dispatcher machine;
    public final Demand demand;
    public final JobEvents events;
    public final Roster roster = new Roster();
    public final OutputPump output;
    public final Notices notices;
    /** Completes on the loop, and so before any of the user's code has run. */
    final CompletableFuture<Void> ended = new CompletableFuture<>();

    private final int id;
    private final JobSpec spec;
    private final JobSettings job;
    private final JobFiles files;
    private final Timeline timeline;
    private final Optional<EventLog> log;
    private final CompletableFuture<JobResult> result = new CompletableFuture<>();
    /** The first is the job's own. None while it is queued. */
    private final List<World> worlds = new ArrayList<>();

    private final Set<World> unfinished = new LinkedHashSet<>();
    private volatile JobStatus status;
    private @Nullable InputPump input;
    private Endings.@Nullable Verdict verdict;
    private EventLoop.@Nullable Timer timeLimit;
    private boolean cancelled;
    private boolean warnedOfStall;
    private boolean flushing;

    /**
     * It may block.
     *
     * @throws ProblemException if the job asks for something invalid
     */
    JobRunner(JobSpec spec, JobSettings job, Demand demand, JobEvents events, Dispatcher machine) {
        this.spec = spec;
        this.job = job;
        this.demand = demand;
        this.events = events;
        this.machine = machine;
        files = new JobFiles(spec.directory(), spec.umask().orElse(-1));
        output = new OutputPump(
                roster, spec.output(), job.settings(), files, machine.loop, machine.callers, this::onOutputFailure);
        notices = new Notices(job.settings(), events, machine.loop);
        timeline = new Timeline(job.settings(), job.readAt());
        timeline.mark("allocate");
        id = machine.jobs.nextId();
        log = EventLog.open(id, job.settings(), files, machine.callers);
        status = new JobStatus(
                id,
                commandOf(spec),
                demand.size(),
                Instant.now(),
                Optional.empty(),
                Optional.empty(),
                Optional.empty());
        events.publish(new JobEvent.Accepted(id, job.settings()));
        events.deliverOn(machine.callers, log);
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

    @Override
    public int id() {
        return id;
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
        events.listen(listener);
    }

    @Override
    public CompletableFuture<Inspection> inspect() {
        var inspection = new CompletableFuture<Inspection>();
        machine.loop.execute(() -> look(seen -> machine.callers.execute(() -> inspection.complete(seen))));
        return inspection.applyToEither(result.thenApply(over -> EndedJob.NOTHING_TO_SEE), seen -> seen);
    }

    private void look(Consumer<Inspection> then) {
        if (unfinished.isEmpty()) {
            then.accept(new Inspection(
                    List.of(),
                    flushing
                            ? "its ranks have ended, and it waits for its output to be read"
                            : machine.queue.explain(this)));
        } else {
            Inspector.ofAll(List.copyOf(unfinished), then);
        }
    }

    @Override
    public void signal(int signal) {
        signal(JobSpec.ALL_RANKS, signal);
    }

    @Override
    public void signal(int rank, int signal) {
        machine.loop.execute(() -> {
            for (World world : unfinished) {
                world.signal(rank, signal);
            }
        });
    }

    @Override
    public void cancel(int signal) {
        machine.loop.execute(() -> {
            if (cancelled) {
                terminate(true);
                output.abandon();
            } else {
                cancelled = true;
                stop(Endings.Verdict.of(
                        ExitStatus.ofSignal(signal),
                        new Problem("the job was interrupted by " + Signals.describe(signal), "", "")));
            }
        });
    }

    void startClock() {
        if (spec.timeout().isPresent() && timeLimit == null) {
            timeLimit = machine.loop.after(spec.timeout().get(), this::onTimeout);
        }
    }

    public void refuse(Problem problem) {
        fail(Endings.Verdict.of(ExitStatus.FAILED, problem));
    }

    public void launch(Slots.Grant grant) {
        timeline.mark(machine.forOneJob ? "start daemons" : "wait for slots");
        startClock();
        status = new JobStatus(
                id,
                status.command(),
                grant.placement().size(),
                status.submitted(),
                Optional.of(Instant.now()),
                Optional.empty(),
                Optional.empty());
        events.publish(new JobEvent.Placed(grant.placement()));
        PlacementReports.warnOfStarvedThreads(grant.placement(), job);
        NodeReports.printAllocation(machine, grant.placement(), job.settings(), output);
        if (job.settings().get(DO_NOT_LAUNCH)) {
            PlacementReports.print(grant.placement(), id, job.settings(), output);
            machine.release(grant);
            flush();
            return;
        }
        var world = new World(id, this, job, grant, false, timeline);
        InputStream stream = spec.input().orElse(null);
        if (stream != null && !(stream instanceof DescriptorInput descriptor && descriptor.isEmpty())) {
            input = world.takeInput(stream, spec.inputRank());
        }
        prepare(world, Optional.empty());
    }

    /**
     * Adds ranks that one of the job's worlds has asked for.
     *
     * @throws ProblemException if they do not fit
     */
    public World spawn(World parent, Question.Spawn wish, JobSettings child) {
        if (verdict != null || flushing) {
            throw new ProblemException("cannot spawn", "the job is ending", "");
        }
        Slots.Grant grant = machine.slots.take(child.request());
        var world = new World(machine.jobs.nextId(), this, child, grant, wish.mustJoin(), Timeline.off(job.settings()));
        events.publish(new JobEvent.Spawned(
                world.id(), world.group.firstRank(), grant.placement().size()));
        prepare(world, Optional.of(new Universe.Parent(parent.identity.name(), wish.handover())));
        return world;
    }

    private void prepare(World world, Optional<Universe.Parent> parent) {
        worlds.add(world);
        unfinished.add(world);
        boolean terminal = job.settings().get(LINE_BUFFERED)
                || (spec.output() instanceof Output.Merged merged && merged.terminal());
        world.prepare(new Limits(files.umask(), spec.limits()), terminal, parent);
    }

    public void onStalled() {
        if (!warnedOfStall && verdict == null) {
            warnedOfStall = true;
            look(seen -> events.warn("the wire-up of job " + id + " has waited long:\n"
                    + seen.explanation().indent(2).stripTrailing()));
        }
    }

    /** The ranks are looked at before they are ended. */
    private void onTimeout() {
        if (verdict != null) {
            output.abandonIfStalled();
            return;
        }
        verdict = timedOut("");
        look(seen -> {
            verdict = timedOut(seen.explanation());
            terminate(false);
            output.abandonIfStalled();
        });
    }

    private Endings.Verdict timedOut(String cause) {
        String seconds = BigDecimal.valueOf(spec.timeout().orElseThrow().toMillis(), 3)
                .stripTrailingZeros()
                .toPlainString();
        return Endings.Verdict.of(
                ExitStatus.TIMED_OUT,
                new Problem(
                        "the job passed its time limit of " + seconds + " s",
                        cause,
                        "raise --timeout if it needs longer"));
    }

    private void onOutputFailure(Throwable error) {
        if (error instanceof ClosedChannelException) {
            // As for any program in a pipeline whose reader has left, there is nothing to say.
            fail(new Endings.Verdict(ExitStatus.OUTPUT_CLOSED, Optional.empty()));
        } else {
            refuse(
                    error instanceof ProblemException known
                            ? known.problem()
                            : new Problem("cannot write the job's output", Reasons.of(error), ""));
        }
    }

    void onBug(Problem problem) {
        stop(Endings.Verdict.of(ExitStatus.FAILED, problem));
        // The nodes may never report again. Closing the machine ends what they have left.
        machine.loop.after(Duration.ofSeconds(5), this::flush);
    }

    /** Ends the job from outside, so that not even a stalled reader of its output can keep it. */
    private void stop(Endings.Verdict cause) {
        fail(cause);
        output.abandonIfStalled();
    }

    public void fail(Endings.Verdict cause) {
        if (verdict != null) {
            notices.onLaterFailure(cause);
            return;
        }
        // A non-zero exit that was let pass is still the first failure.
        verdict = cause.status() == ExitStatus.FAILED && !worlds.isEmpty()
                ? new Endings.Verdict(
                        worlds.get(0).endings.ofTolerated().orElse(cause).status(), cause.problem())
                : cause;
        terminate(false);
    }

    private void terminate(boolean atOnce) {
        for (World world : unfinished) {
            world.terminate(atOnce);
        }
        if (unfinished.isEmpty()) {
            flush();
        }
    }

    public void onFinished(World world) {
        unfinished.remove(world);
        if (unfinished.isEmpty()) {
            flush();
        }
    }

    private void flush() {
        if (!flushing) {
            flushing = true;
            machine.dequeue(this);
            notices.flush();
            output.finish(
                    timeline.enabled ? Optional.of(() -> timeline.report(id, files)) : Optional.empty(), this::end);
        }
    }

    private JobResult outcome() {
        var ranks = new ArrayList<JobResult.RankEnding>();
        Optional<Endings.Verdict> decisive = Optional.ofNullable(verdict);
        for (World world : worlds) {
            ranks.addAll(world.endings.all());
            if (world.group.index() > 0 && job.settings().get(CHILDREN_APART)) {
                world.endings
                        .ofTolerated()
                        .flatMap(Endings.Verdict::problem)
                        .ifPresent(problem -> events.warn(problem.summary()));
            } else if (decisive.isEmpty()) {
                decisive = world.endings.ofTolerated();
            }
        }
        return decisive.isEmpty()
                ? new JobResult(0, Optional.empty(), ranks)
                : new JobResult(decisive.get().status(), decisive.get().problem(), ranks);
    }

    private void end() {
        if (timeLimit != null) {
            timeLimit.cancel();
        }
        var last = new JobEvent.Ended(outcome());
        status = new JobStatus(
                id,
                status.command(),
                status.size(),
                status.submitted(),
                status.started(),
                Optional.of(Instant.now()),
                Optional.of(last.result()));
        if (input != null) {
            input.close(machine.callers);
        } else if (spec.input().isPresent()) {
            new InputPump(spec.input().get(), bytes -> {}, events::warn).close(machine.callers);
        }
        machine.onEnded(status, () -> {
            log.ifPresent(file -> file.finish(last));
            events.publish(last);
            result.complete(last.result());
        });
        ended.complete(null);
    }
}
