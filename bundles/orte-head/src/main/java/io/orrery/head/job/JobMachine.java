package io.orrery.head.job;

import io.orrery.api.JobEvent;
import io.orrery.api.JobResult;
import io.orrery.base.Problem;
import io.orrery.base.ProblemException;
import io.orrery.linux.Signals;
import io.orrery.protocol.ExitStatus;
import io.orrery.protocol.Order;
import io.orrery.protocol.Report;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One job at the head, with all that it spawns, without I/O: events go in, and effects come out. Every path leads to {@link JobState#ENDED}, once.
 * The first failure decides the result.
 */
public final class JobMachine {
    /** How long the nodes get to end a job whose bookkeeping can no longer be trusted. */
    private static final Duration PATIENCE_AFTER_BUG = Duration.ofSeconds(15);

    private final Optional<Duration> timeLimit;
    private final boolean childrenApart;
    private final Consumer<JobEffect> effects;
    private final Roster roster = new Roster();
    /** The first is the job's own. */
    private final List<World> worlds = new ArrayList<>();

    private final List<World> live = new ArrayList<>();

    private JobState state = JobState.HELD;
    /** The state in which the time limit began to run. */
    private JobState timedFrom = JobState.CHECKING;

    private @Nullable Verdict verdict;
    private int cancellations;

    private final Warnings warnings = new Warnings();
    /** Whether some node may be letting its ranks save their state. */
    private boolean saving;
    /** Whether the user wants the job gone all the same. */
    private boolean impatient;

    /** @param childrenApart whether spawned ranks' non-zero exits that did not end the job only give a warning */
    public JobMachine(Optional<Duration> timeLimit, boolean childrenApart, Consumer<JobEffect> effects) {
        this.timeLimit = timeLimit;
        this.childrenApart = childrenApart;
        this.effects = effects;
    }

    public JobState state() {
        return state;
    }

    public Roster roster() {
        return roster;
    }

    /** Returns the launches that have not ended. */
    public List<World> liveWorlds() {
        return List.copyOf(live);
    }

    /** For the only job of a virtual machine, whose time runs while the daemons start. */
    public void startClockEarly() {
        timedFrom = JobState.HELD;
        startClock();
    }

    private void startClock() {
        if (timeLimit.isPresent()) {
            effects.accept(new JobEffect.After(timeLimit.get(), this::onTimeLimit));
        }
    }

    public void onDaemonsReady() {
        if (state == JobState.HELD) {
            state = JobState.WAITING;
            effects.accept(new JobEffect.Enqueue());
        }
    }

    /** The job has left the queue. {@link #launch} or {@link #onNothingToLaunch} follows. */
    public void onPlaced() {
        state = JobState.CHECKING;
        if (timedFrom == JobState.CHECKING) {
            startClock();
        }
    }

    public void onNothingToLaunch() {
        flush();
    }

    /** Returns whether it has been placed, and is not ending. */
    public boolean isActive() {
        return JobState.WAITING.isBefore(state) && state.isBefore(JobState.INSPECTING);
    }

    /** Begins the launch of an {@linkplain #isActive active} job's own ranks, or of more that it spawns. */
    public World launch(World.Layout layout) {
        var world = new World(layout, roster.add(layout.id(), layout.map()), effects);
        if (!worlds.isEmpty()) {
            effects.accept(new JobEffect.Publish(new JobEvent.Spawned(
                    world.id(), world.group().firstRank(), layout.map().size())));
        }
        worlds.add(world);
        live.add(world);
        effects.accept(new JobEffect.Prepare(world));
        if (layout.startupSeconds() > 0) {
            effects.accept(new JobEffect.After(
                    Duration.ofSeconds(layout.startupSeconds()),
                    () -> world.onStartupDue().ifPresent(late -> onFailure(world, late))));
        }
        return world;
    }

    /** Takes what a node says of its ranks' or its own progress. */
    public void onReport(World world, int node, Report report) {
        if (world.hasFinished(node)) {
            return;
        }
        if (report instanceof Report.Signalled signalled) {
            warnings.onSignalled(signalled.signal())
                    .ifPresent(text -> effects.accept(new JobEffect.Publish(new JobEvent.Warning(text))));
            saving = true;
            endCheckpointsIfImpatient();
            return;
        }
        if (report instanceof Report.Finished && world.needs(node)) {
            onFailure(
                    world,
                    Verdict.failed(new Problem(
                            "the daemon on " + world.group().map().nodes().get(node) + " gave the job up",
                            "it is shutting down",
                            "check that nothing has signalled it")));
        }
        Optional<Verdict> failure = world.onReport(node, report);
        if (failure.isPresent()) {
            onFailure(world, failure.get());
        }
        follow(world);
    }

    public void onNodeLost(World world, int node, Problem problem) {
        if (!world.hasFinished(node)) {
            onFailure(world, Verdict.failed(problem));
            world.onFinished(node);
            follow(world);
        }
    }

    public void onOutputOpened(World world) {
        world.onOutputOpened();
        follow(world);
    }

    /** Moves on as a launch does. */
    private void follow(World world) {
        if (world.state() == World.State.ENDED && live.remove(world) && live.isEmpty()) {
            flush();
        } else if (world.group().index() == 0 && isActive()) {
            state = switch (world.state()) {
                case STARTING -> JobState.STARTING;
                case RUNNING -> JobState.RUNNING;
                default -> state;
            };
        }
    }

    /** @throws ProblemException if the job has no ranks yet */
    public void onWarn(int id, int signal) {
        requireRanks(id, signal);
        saving = true;
        live.forEach(world -> world.broadcast(new Order.Warn(world.id(), signal)));
        endCheckpointsIfImpatient();
    }

    private void losePatience() {
        impatient = true;
        endCheckpointsIfImpatient();
    }

    private void endCheckpointsIfImpatient() {
        if (saving && impatient) {
            saving = false;
            live.forEach(world -> world.broadcast(new Order.EndCheckpoint(world.id())));
        }
    }

    private void requireRanks(int id, int signal) {
        if (state.isBefore(JobState.CHECKING)) {
            throw new ProblemException(
                    "cannot send " + Signals.describe(signal) + " to job " + id,
                    "it is still waiting, and has no ranks",
                    "wait until it runs, or cancel it");
        }
    }

    /** @throws ProblemException if the job has no ranks yet, or not that one */
    public void onSignal(int id, int rank, int signal) {
        requireRanks(id, signal);
        if (rank >= roster.size() && !live.isEmpty()) {
            throw new ProblemException(
                    "cannot send " + Signals.describe(signal) + " to rank " + rank + " of job " + id,
                    "its last rank is " + (roster.size() - 1),
                    "name one of its ranks");
        }
        for (World world : live) {
            world.signal(rank, signal);
        }
    }

    /** A second cancellation skips the grace period. Not even a stalled reader of the output keeps the job. */
    public void onCancel(int signal) {
        if (state == JobState.ENDED) {
            return;
        }
        // These two are what salloc and slurmstepd end a launcher with.
        if (signal != Signals.TERM && signal != Signals.HUP) {
            losePatience();
        }
        if (++cancellations == 1) {
            onFailure(Verdict.of(
                    ExitStatus.ofSignal(signal),
                    new Problem("the job was interrupted by " + Signals.describe(signal), "", "")));
        } else {
            terminate(true);
        }
        effects.accept(new JobEffect.AbandonOutput(cancellations > 1));
    }

    private void onTimeLimit() {
        losePatience();
        if (verdict != null) {
            effects.accept(new JobEffect.AbandonOutput(false));
        } else if (state != JobState.ENDED) {
            verdict = timedOut("");
            state = state == JobState.FLUSHING ? state : JobState.INSPECTING;
            effects.accept(new JobEffect.Inspect());
        }
    }

    /** @param explanation what the job was doing at its time limit */
    public void onInspected(String explanation) {
        if (state != JobState.ENDED) {
            verdict = timedOut(explanation);
            if (state == JobState.INSPECTING) {
                terminate(false);
            }
            effects.accept(new JobEffect.AbandonOutput(false));
        }
    }

    private Verdict timedOut(String cause) {
        String seconds = BigDecimal.valueOf(timeLimit.orElseThrow().toMillis(), 3)
                .stripTrailingZeros()
                .toPlainString();
        return Verdict.of(
                ExitStatus.TIMED_OUT,
                new Problem(
                        "the job passed its time limit of " + seconds + " s",
                        cause,
                        "raise --timeout if it needs longer"));
    }

    /** A spawn that fails before any of its ranks has started is its caller's to handle. Any other failure is the job's. */
    public void onFailure(World world, Verdict cause) {
        if (world.group().index() == 0 || !world.isBeforeStart()) {
            onFailure(cause);
        } else if (world.state() != World.State.CALLED_OFF) {
            world.terminate(false);
            effects.accept(new JobEffect.SpawnFailed(world, cause.problem().orElseThrow()));
        }
    }

    public void onFailure(Verdict cause) {
        if (verdict != null) {
            effects.accept(new JobEffect.LaterFailure(cause));
        } else if (state != JobState.ENDED) {
            // A non-zero exit that was let pass is still the first failure.
            verdict = cause.status() == ExitStatus.FAILED && !worlds.isEmpty()
                    ? new Verdict(
                            worlds.get(0).endings().ofTolerated().orElse(cause).status(), cause.problem())
                    : cause;
            terminate(false);
        }
    }

    /** Something done for the job has thrown, so an event that it waits for may never come. */
    public void onThrown(Problem problem) {
        if (state == JobState.ENDED) {
            return;
        }
        if (verdict == null) {
            onFailure(Verdict.failed(problem));
            effects.accept(new JobEffect.AbandonOutput(false));
        }
        effects.accept(new JobEffect.After(PATIENCE_AFTER_BUG, () -> giveUp(problem)));
    }

    /** Ends the job now, without waiting for its nodes or for the reader of its output. */
    public void giveUp(Problem problem) {
        if (state != JobState.ENDED) {
            verdict = verdict == null ? Verdict.failed(problem) : verdict;
            state = JobState.FLUSHING;
            live.forEach(World::abandon);
            live.clear();
            effects.accept(new JobEffect.AbandonOutput(true));
            onFlushed();
        }
    }

    private void terminate(boolean atOnce) {
        if (live.isEmpty()) {
            flush();
            return;
        }
        state = JobState.ENDING;
        for (World world : live) {
            world.terminate(atOnce);
        }
    }

    private void flush() {
        if (state.isBefore(JobState.FLUSHING)) {
            state = JobState.FLUSHING;
            effects.accept(new JobEffect.Flush());
        }
    }

    public void onFlushed() {
        if (state == JobState.FLUSHING) {
            state = JobState.ENDED;
            effects.accept(new JobEffect.End(result()));
        }
    }

    private JobResult result() {
        var ranks = new ArrayList<JobResult.RankEnding>();
        Optional<Verdict> decisive = Optional.ofNullable(verdict);
        for (World world : worlds) {
            ranks.addAll(world.endings().all());
            Optional<Verdict> tolerated = world.endings().ofTolerated();
            if (world.group().index() > 0 && childrenApart) {
                tolerated
                        .flatMap(Verdict::problem)
                        .ifPresent(problem ->
                                effects.accept(new JobEffect.Publish(new JobEvent.Warning(problem.summary()))));
            } else if (decisive.isEmpty()) {
                decisive = tolerated;
            }
        }
        return decisive.isEmpty()
                ? new JobResult(0, Optional.empty(), ranks)
                : new JobResult(
                        decisive.get().status(), decisive.get().problem().map(warnings::explain), ranks);
    }
}
