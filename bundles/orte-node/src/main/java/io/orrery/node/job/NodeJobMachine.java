package io.orrery.node.job;

import io.orrery.api.Inspection;
import io.orrery.api.JobSpec;
import io.orrery.base.Problem;
import io.orrery.linux.Signals;
import io.orrery.linux.process.Child;
import io.orrery.protocol.Order;
import io.orrery.protocol.Recovery;
import io.orrery.protocol.Report;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/**
 * One job's ranks on one node, from the check to the clean-up, without I/O: events go in, and effects come out. Every
 * path leads to {@link NodeJobState#DONE}, and once the job is told to end, no step of it waits without a limit.
 */
public final class NodeJobMachine {
    /** A process that outlasts SIGKILL for so long is stuck in the kernel. */
    public static final Duration UNKILLABLE_AFTER = Duration.ofSeconds(10);

    private static final Duration CLEANING_PATIENCE = Duration.ofSeconds(30);

    /** How long a job that is told to end waits for a worker that may be stuck on a file system. */
    private static final Duration HURRIED_PATIENCE = Duration.ofSeconds(2);

    /** Keeps the spawner busy, and the descriptors of unborn ranks few. */
    private static final int SPAWNS_AHEAD = 4;

    /**
     * This node's part of the job, as the check finds it.
     *
     * @param atOnce how many of the ranks may run at one time; less than all in a staged job
     * @param grace the time between SIGTERM and SIGKILL
     */
    public record Share(List<Integer> ranks, int atOnce, int jobSize, Duration grace, Recovery recovery) {}

    private final int job;
    private final String host;
    private final Consumer<NodeEffect> effects;

    /** Those being started, running, or with something left in their group. */
    private final Set<RankRun> runs = new LinkedHashSet<>();

    /** Signals that came while ranks were starting. Each rank gets those that it has missed. */
    private final List<Order.Signal> earlySignals = new ArrayList<>();

    private final Checkpoint checkpoint = new Checkpoint(this::after);

    private NodeJobState state = NodeJobState.CHECKING;
    private Share share = new Share(List.of(), 0, 0, Duration.ZERO, new Recovery(true, 0));
    private boolean sentTerm;
    private int nextToStart;
    private int spawning;

    /** How many runs still have output to come. */
    private int speaking;

    public NodeJobMachine(int job, String host, Consumer<NodeEffect> effects) {
        this.job = job;
        this.host = host;
        this.effects = effects;
    }

    public NodeJobState state() {
        return state;
    }

    /** @param checked empty if the check has failed, which {@link #onFailure} has been told */
    public void onChecked(Optional<Share> checked) {
        switch (state) {
            case CHECKING -> {
                share = checked.orElseThrow();
                state = NodeJobState.READY;
                tell(new Report.Prepared(job));
            }
            case CALLED_OFF -> cleanUp();
            // The job has not waited for a check that was stuck. What that has opened must still be closed.
            default -> effects.accept(new NodeEffect.CleanUp());
        }
    }

    public void onStart() {
        if (state == NodeJobState.READY) {
            state = NodeJobState.RUNNING;
            advance();
        }
    }

    /** @param pid 0 if no process was started */
    public void onSpawned(RankRun run, int pid) {
        if (run.state != RankRun.State.SPAWNING) {
            return;
        }
        if (pid == 0) {
            forget(run);
            return;
        }
        spawning--;
        run.state = RankRun.State.RUNNING;
        run.pid = pid;
        tell(new Report.Started(job, run.rank(), pid));
        if (state != NodeJobState.RUNNING) {
            signal(run, state == NodeJobState.ENDING ? Signals.TERM : Signals.KILL);
            return;
        }
        for (Order.Signal missed : earlySignals) {
            if (isMeantFor(missed, run)) {
                signal(run, missed.signal());
            }
        }
        if (!isStarting()) {
            earlySignals.clear();
        }
        advance();
    }

    /** {@link #onGroupEmpty} follows, perhaps after {@link #onGroupLingers}. */
    public void onExited(RankRun run, Child.Exit exit, Inspection.Progress progress) {
        if (run.state != RankRun.State.RUNNING) {
            return;
        }
        run.state = RankRun.State.EXITED;
        if (state == NodeJobState.RUNNING
                && !checkpoint.isRunning()
                && share.recovery().covers(exit.code(), exit.signal())
                && run.restarts() < share.recovery().maxRestarts()
                && !Recovery.isWiredUp(progress, share.jobSize())) {
            run.restartAfter = exit;
        } else {
            effects.accept(new NodeEffect.ReportExit(run.rank(), exit));
        }
    }

    /** What a rank has left in its process group gets the grace period to finish. */
    public void onGroupLingers(RankRun run) {
        afterGrace(() -> kill(List.of(run)));
    }

    public void onGroupEmpty(RankRun run) {
        if (run.state == RankRun.State.EXITED) {
            forget(run);
        }
    }

    public void onOutputEnded() {
        speaking--;
        advance();
    }

    public void onSignal(Order.Signal order) {
        for (RankRun run : runs) {
            if (run.state != RankRun.State.SPAWNING && isMeantFor(order, run)) {
                signal(run, order.signal());
            }
        }
        if (isStarting()) {
            earlySignals.add(order);
        }
    }

    /** Slurm has signalled the job. The ranks get that once, and then this period to save their state. */
    public void onWarning(int signal, SignalRoute route, Duration period) {
        if (state == NodeJobState.DONE) {
            return;
        }
        if (route != SignalRoute.LAUNCHER) {
            tell(new Report.Signalled(job, signal));
        }
        if (!checkpoint.onSignal(signal, route, period) || (signal == Signals.TERM && sentTerm)) {
            return;
        }
        var order = new Order.Signal(job, JobSpec.ALL_RANKS, signal);
        if (route != SignalRoute.RANKS) {
            onSignal(order);
        } else if (isStarting()) {
            earlySignals.add(order);
        }
    }

    public void onEndCheckpoint() {
        checkpoint.end();
    }

    /** As {@link #onRelease}, but ranks that are saving their state may finish that. */
    public void onHeadLost() {
        if (checkpoint.isRunning() && (state == NodeJobState.RUNNING || state == NodeJobState.ENDING)) {
            effects.accept(new NodeEffect.DiscardOutput());
            state = NodeJobState.ABANDONING;
            checkpoint.afterwards(() -> kill(List.copyOf(runs)));
            advance();
        } else {
            onRelease();
        }
    }

    /** Something done for the job has failed, or thrown. */
    public void onFailure(int status, Problem problem) {
        if (state != NodeJobState.DONE) {
            tell(new Report.Failed(job, status, problem));
            onTerminate(false);
        }
    }

    public void onTerminate(boolean atOnce) {
        switch (state) {
            case CHECKING -> {
                state = NodeJobState.CALLED_OFF;
                after(HURRIED_PATIENCE, this::stopWaitingForWorker);
            }
            case READY -> {
                cleanUp();
                after(HURRIED_PATIENCE, this::stopWaitingForWorker);
            }
            case RUNNING, ENDING -> {
                if (atOnce) {
                    killAll(NodeJobState.KILLING);
                } else if (state == NodeJobState.RUNNING) {
                    beginGracePeriod();
                }
            }
            case CLEANING -> after(HURRIED_PATIENCE, this::stopWaitingForWorker);
            case CALLED_OFF, KILLING, ABANDONING, DRAINED, DONE -> {}
        }
    }

    /** No rank is left on any node; or the head has gone or given up, and the job must end without its help. */
    public void onRelease() {
        switch (state) {
            case DRAINED -> cleanUp();
            case RUNNING, ENDING, KILLING -> {
                effects.accept(new NodeEffect.DiscardOutput());
                killAll(NodeJobState.ABANDONING);
            }
            case ABANDONING -> checkpoint.end();
            default -> onTerminate(true);
        }
    }

    public void onCleanedUp() {
        if (state == NodeJobState.CLEANING) {
            finish();
        }
    }

    private boolean isStarting() {
        return state == NodeJobState.CHECKING
                || state == NodeJobState.READY
                || (state == NodeJobState.RUNNING && (spawning > 0 || nextToStart < share.atOnce()));
    }

    private static boolean isMeantFor(Order.Signal order, RankRun run) {
        return order.rank() == JobSpec.ALL_RANKS || order.rank() == run.rank();
    }

    /** Starts the ranks that there is room for, or moves on once all are gone. */
    private void advance() {
        while (hasMoreToStart() && spawning < SPAWNS_AHEAD && runs.size() < share.atOnce()) {
            spawn(new RankRun(share.ranks().get(nextToStart++), 0));
        }
        if (hasMoreToStart() || !runs.isEmpty() || speaking > 0) {
            return;
        }
        switch (state) {
            case RUNNING, ENDING, KILLING -> {
                state = NodeJobState.DRAINED;
                tell(new Report.Drained(job));
            }
            case ABANDONING -> {
                cleanUp();
                after(HURRIED_PATIENCE, this::stopWaitingForWorker);
            }
            default -> {}
        }
    }

    private boolean hasMoreToStart() {
        return state == NodeJobState.RUNNING && nextToStart < share.ranks().size();
    }

    private void spawn(RankRun run) {
        runs.add(run);
        spawning++;
        speaking++;
        effects.accept(new NodeEffect.Spawn(run));
    }

    private void beginGracePeriod() {
        state = NodeJobState.ENDING;
        for (RankRun run : runs) {
            if (run.state == RankRun.State.SPAWNING) {
                effects.accept(new NodeEffect.AbortSpawn(run));
            }
        }
        checkpoint.afterwards(this::askToEnd);
        advance();
    }

    private void askToEnd() {
        if (state != NodeJobState.ENDING) {
            return;
        }
        sentTerm = true;
        for (RankRun run : runs) {
            if (run.state != RankRun.State.SPAWNING) {
                signal(run, Signals.TERM);
                // A stopped process does not act on SIGTERM.
                signal(run, Signals.CONT);
            }
        }
        afterGrace(() -> {
            if (state == NodeJobState.ENDING) {
                killAll(NodeJobState.KILLING);
            }
        });
    }

    private void afterGrace(Runnable killing) {
        after(share.grace(), () -> checkpoint.afterwards(killing));
    }

    private void killAll(NodeJobState next) {
        state = next;
        kill(List.copyOf(runs));
        advance();
    }

    private void kill(List<RankRun> doomed) {
        for (RankRun run : doomed) {
            if (run.state == RankRun.State.SPAWNING) {
                effects.accept(new NodeEffect.AbortSpawn(run));
            } else if (run.state != RankRun.State.GONE) {
                signal(run, Signals.KILL);
            }
        }
        after(UNKILLABLE_AFTER, () -> doomed.stream().filter(runs::contains).forEach(this::giveUp));
    }

    private void giveUp(RankRun run) {
        String process = run.pid == 0 ? "" : "process group " + run.pid + " ";
        warn("rank " + run.rank() + " (" + process + "on " + host
                + ") outlasts SIGKILL; it may be stuck on a file system or a device");
        forget(run);
    }

    /** Nothing is left of a run, or nothing more can be done about it. */
    private void forget(RankRun run) {
        spawning -= run.state == RankRun.State.SPAWNING ? 1 : 0;
        run.state = RankRun.State.GONE;
        runs.remove(run);
        Child.Exit failure = run.restartAfter;
        if (failure != null && state == NodeJobState.RUNNING) {
            tell(new Report.Restarting(job, run.rank(), failure.code(), failure.signal()));
            // Before the old run lets go of the job's input, which would otherwise be closed for want of a reader.
            spawn(new RankRun(run.rank(), run.restarts() + 1));
        } else if (failure != null) {
            effects.accept(new NodeEffect.ReportExit(run.rank(), failure));
        }
        effects.accept(new NodeEffect.Disconnect(run));
        advance();
    }

    private void cleanUp() {
        state = NodeJobState.CLEANING;
        effects.accept(new NodeEffect.CleanUp());
        after(CLEANING_PATIENCE, this::stopWaitingForWorker);
    }

    private void stopWaitingForWorker() {
        if (state == NodeJobState.CLEANING) {
            warn("the job's clean-up on " + host + " goes on after its end; a file system may be slow or stuck");
        }
        if (state != NodeJobState.DONE) {
            finish();
        }
    }

    private void finish() {
        state = NodeJobState.DONE;
        tell(new Report.Finished(job));
    }

    private void signal(RankRun run, int signal) {
        effects.accept(new NodeEffect.Signal(run, signal));
    }

    private void after(Duration delay, Runnable event) {
        effects.accept(new NodeEffect.After(delay, event));
    }

    private void warn(String message) {
        tell(new Report.Warned(job, message));
    }

    private void tell(Report report) {
        effects.accept(new NodeEffect.Tell(report));
    }
}
