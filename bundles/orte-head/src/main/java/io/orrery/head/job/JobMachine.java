package io.orrery.head.job;

import io.orrery.api.EndReason;
import io.orrery.api.JobEvent;
import io.orrery.api.JobResult;
import io.orrery.base.Problem;
import io.orrery.base.ProblemException;
import io.orrery.headline.Headline;
import io.orrery.linux.Signals;
import io.orrery.protocol.ExitStatus;
import io.orrery.protocol.Order;
import io.orrery.protocol.Report;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One run of a job at the head, from when it has its slots, with all that it spawns, without I/O: events go in, and effects come out. Every path leads to {@link JobState#ENDED}, once.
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

    private final List<Death> deaths = new ArrayList<>();
    private JobState state = JobState.CHECKING;

    /** Spawns that were ended because nobody is left to connect to them. How their ranks end is no failure. */
    private final Set<World> calledOff = new HashSet<>();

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

    /**
     * {@link #launch} or {@link #onNothingToLaunch} follows.
     *
     * @param used how much of the time limit is gone already
     */
    public void startClock(Duration used) {
        if (timeLimit.isPresent()) {
            effects.accept(new JobEffect.After(timeLimit.get().minus(used), this::onTimeLimit));
        }
    }

    public void onNothingToLaunch() {
        flush();
    }

    /** Returns whether it is not ending. */
    public boolean isActive() {
        return state.isBefore(JobState.INSPECTING);
    }

    /** Begins the launch of an {@linkplain #isActive active} job's own ranks, or of more that it spawns. */
    public World launch(World.Layout layout) {
        var world = new World(layout, roster.add(layout.number(), layout.map()), deaths, effects);
        if (!worlds.isEmpty()) {
            effects.accept(new JobEffect.Publish(new JobEvent.Spawned(
                    layout.number(), world.group().firstRank(), layout.map().size())));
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
            lose(
                    world,
                    node,
                    new Problem(
                            Headline.DAEMON_GAVE_UP.with(
                                    world.group().map().nodes().get(node)),
                            "it is shutting down",
                            "check that nothing has signalled it"));
        }
        Optional<Verdict> failure = world.onReport(node, report);
        if (failure.isPresent() && !calledOff.contains(world)) {
            onFailure(world, failure.get());
        }
        follow(world);
    }

    public void onNodeLost(World world, int node, Problem problem) {
        if (!world.hasFinished(node)) {
            lose(world, node, problem);
            world.onFinished(node);
            follow(world);
        }
    }

    private void lose(World world, int node, Problem problem) {
        if (!world.goOnWithout(node, problem)) {
            onFailure(world, Verdict.failed(EndReason.NODE_LOST, problem));
        }
    }

    public void onOutputOpened(World world) {
        world.onOutputOpened();
        follow(world);
    }

    /** Moves on as a launch does. */
    private void follow(World world) {
        if (!deaths.isEmpty()) {
            live.forEach(World::announceDeaths);
            callOffUnwantedSpawns();
        }
        if (world.isDrained() && live.stream().allMatch(World::isDrained)) {
            live.forEach(World::release);
        }
        if (world.isDrained() && live.removeIf(each -> each.state() == World.State.ENDED) && live.isEmpty()) {
            flush();
        } else if (world.group().index() == 0 && isActive()) {
            state = switch (world.state()) {
                case STARTING -> JobState.STARTING;
                case RUNNING -> JobState.RUNNING;
                default -> state;
            };
        }
    }

    /** A death can make ranks give up a spawn half way, and its ranks would wait for them for ever. */
    private void callOffUnwantedSpawns() {
        if (isActive()
                && live.stream()
                        .allMatch(world -> world.isDrained() || world.endings().isAwaited())) {
            for (World world : live) {
                if (!world.isDrained() && calledOff.add(world)) {
                    effects.accept(new JobEffect.Publish(new JobEvent.Warning("ending the spawned job "
                            + world.group().job() + ": no rank is left for it to connect to")));
                    world.terminate(false);
                }
            }
        }
    }

    public void onWarn(int signal) {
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

    /** @throws ProblemException if the job has no such rank */
    public void onSignal(int id, int rank, int signal) {
        if (rank >= roster.size() && !live.isEmpty()) {
            throw new ProblemException(
                    Headline.CANNOT_SIGNAL.with(Signals.describe(signal), "rank " + rank + " of job " + id),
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
            onFailure(Verdict.cancelled(signal));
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
            verdict = Verdict.timedOut(timeLimit.orElseThrow(), "");
            state = state == JobState.FLUSHING ? state : JobState.INSPECTING;
            effects.accept(new JobEffect.Inspect());
        }
    }

    /**
     * @param explanation what the job was doing at its time limit
     * @param stacksWouldHelp whether to advise taking them
     */
    public void onInspected(String explanation, boolean stacksWouldHelp) {
        if (state != JobState.ENDED) {
            verdict = Verdict.timedOut(timeLimit.orElseThrow(), explanation, stacksWouldHelp);
            if (state == JobState.INSPECTING) {
                terminate(false);
            }
            effects.accept(new JobEffect.AbandonOutput(false));
        }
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
                            cause.reason(),
                            worlds.get(0).endings().ofTolerated().orElse(cause).status(),
                            cause.problem())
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
            effects.accept(new JobEffect.End(outcome()));
        }
    }

    private Outcome outcome() {

        Optional<Verdict> decisive = Optional.ofNullable(verdict);
        for (World world : worlds) {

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
        if (decisive.isEmpty()
                && !worlds.isEmpty()
                && worlds.stream()
                        .allMatch(world -> world.endings().ofNoSurvivor().isPresent())) {
            decisive = worlds.get(0).endings().ofNoSurvivor();
        }
        // MPI_Abort with the code 0 ends a job with the status 0, and that has always counted as success.
        int status = decisive.map(Verdict::status).orElse(0);
        return new Outcome(
                status == 0 ? EndReason.SUCCEEDED : decisive.orElseThrow().reason(),
                new JobResult(status, decisive.flatMap(Verdict::problem).map(warnings::explain), rankEndings()));
    }

    private List<JobResult.RankEnding> rankEndings() {
        return worlds.size() == 1
                ? worlds.get(0).endings().all()
                : worlds.stream()
                        .flatMap(world -> world.endings().all().stream())
                        .toList();
    }
}
