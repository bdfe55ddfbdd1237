package io.orrery.head.job;

import io.orrery.api.Inspection;
import io.orrery.api.JobEvent;
import io.orrery.api.JobSpec;
import io.orrery.base.Problem;
import io.orrery.headline.Headline;
import io.orrery.linux.Signals;
import io.orrery.mca.ValueType;
import io.orrery.mca.Variable;
import io.orrery.protocol.FaultTolerance;
import io.orrery.protocol.Launch;
import io.orrery.protocol.Order;
import io.orrery.protocol.Report;
import io.orrery.support.NodeList;
import io.orrery.support.Ranges;
import io.orrery.support.VariableNames;
import io.orrery.wireup.JobMap;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * One launch, which MPI calls a world: a job's own ranks, or some that it has spawned. It follows their nodes from the first check to the last
 * clean-up, without I/O. Only its {@link JobMachine} changes it.
 */
public final class World {
    public static final Variable<Integer> STARTUP_SECONDS = Variable.of(
            VariableNames.ORTE_STARTUP_TIMEOUT,
            ValueType.INT,
            0,
            "If above 0, the job fails unless its ranks run so many seconds after the nodes were told to start it");

    public enum State {
        CHECKING,
        /** All nodes are ready, and files are being preloaded, or the output is being opened. */
        PREPARED,
        STARTING,
        RUNNING,
        /** Told to end before it was told to start. */
        CALLED_OFF,
        ENDING,
        ENDED
    }

    /**
     * What is launched.
     *
     * @param id by which the nodes know it
     * @param number by which users know it. The two differ only where daemons are kept warm.
     * @param atOnce for each node, how many of its ranks may run at one time
     * @param inputRank as in {@link Launch}
     * @param startupSeconds 0 for no limit
     */
    public record Layout(
            int id,
            int number,
            JobMap map,
            List<Integer> atOnce,
            int inputRank,
            Endings.Rules rules,
            int startupSeconds) {}

    private final Layout layout;
    private final Roster.Group group;
    private final JobMap map;
    private final RankTable ranks;
    private final Endings endings;
    private final Consumer<JobEffect> effects;
    /** How many ranks can run at one time. */
    private final int firstWave;

    private final int[] startedOnNode;
    private final BitSet unprepared = new BitSet();
    /** The nodes with ranks, or with output to come. */
    private final BitSet undrained = new BitSet();
    /** The nodes that still hold something of it. */
    private final BitSet unfinished = new BitSet();

    private State state = State.CHECKING;
    private int started;
    private boolean released;

    /** Those of the whole job, which its launches share and add to. */
    private final List<Death> deaths;

    private int announced;

    World(Layout layout, Roster.Group group, List<Death> deaths, Consumer<JobEffect> effects) {
        this.deaths = deaths;
        this.layout = layout;
        this.group = group;
        this.effects = effects;
        map = layout.map();
        ranks = new RankTable(group);
        endings = new Endings(group, ranks, layout.rules());
        startedOnNode = new int[map.nodes().size()];
        int wave = 0;
        for (int node = 0; node < startedOnNode.length; node++) {
            wave += Math.min(layout.atOnce().get(node), map.localSize(node));
        }
        firstWave = wave;
        for (BitSet nodes : List.of(unprepared, undrained, unfinished)) {
            nodes.set(0, startedOnNode.length);
        }
    }

    public int id() {
        return layout.id();
    }

    public State state() {
        return state;
    }

    public Roster.Group group() {
        return group;
    }

    public Endings endings() {
        return endings;
    }

    public int inputRank() {
        return layout.inputRank();
    }

    public boolean hasFinished(int node) {
        return !unfinished.get(node);
    }

    /** Returns the nodes on which a rank may still run; for {@link JobSpec#ALL_RANKS}, any rank. */
    public List<Integer> nodesRunning(int rank) {
        var nodes = new ArrayList<Integer>();
        for (int node = undrained.nextSetBit(0); node >= 0; node = undrained.nextSetBit(node + 1)) {
            if (rank == JobSpec.ALL_RANKS || map.nodeOf(rank) == node) {
                nodes.add(node);
            }
        }
        return nodes;
    }

    /** Says what it waits for, if no rank has been told to start. */
    public Optional<String> explainDelay() {
        return switch (state) {
            case CHECKING ->
                Optional.of("no rank has started; it is still being checked on " + namesOf(unprepared.stream())
                        + ", where a file system or a component may be stuck");
            case PREPARED ->
                Optional.of(
                        "no rank has started; its output files or its event log are still being opened, as a FIFO is until it has a reader, or files are still being preloaded");
            case CALLED_OFF -> Optional.of("no rank has started, and it is being called off");
            default -> Optional.empty();
        };
    }

    boolean isBeforeStart() {
        return state == State.CHECKING || state == State.PREPARED || state == State.CALLED_OFF;
    }

    /** Returns whether the node may not clean up yet. */
    boolean needs(int node) {
        return undrained.get(node) && state != State.CALLED_OFF && state != State.ENDING;
    }

    /** Takes the report of a node that has not finished, and returns why the launch must end, if it must. */
    Optional<Verdict> onReport(int node, Report report) {
        if (report instanceof Report.Started start) {
            onStarted(node, start);
        } else if (report instanceof Report.Exited exited) {
            effects.accept(new JobEffect.PublishEach(ranks.onExited(exited)));
            Optional<Verdict> verdict = endings.onExited(exited);
            if (layout.rules().tolerance().isOn() && verdict.isEmpty() && state != State.ENDING) {
                goOnWithout(exited);
            }
            return verdict;
        } else if (report instanceof Report.Prepared) {
            onPrepared(node);
        } else if (report instanceof Report.Drained) {
            effects.accept(new JobEffect.NodeReached(this, node, Milestone.DRAINED));
            onDrained(node);
        } else if (report instanceof Report.Finished) {
            onFinished(node);
        } else if (report instanceof Report.Restarting restart) {
            publish(endings.onRestarting(restart));
            publish(new JobEvent.Warning(endings.describe(restart)));
        } else if (report instanceof Report.Waiting waiting) {
            return firstWave == map.size() ? endings.onWaiting(node, waiting.forPeers()) : Optional.of(cannotWireUp());
        } else if (report instanceof Report.StuckInFence stuck) {
            return endings.onStuck(stuck.fence());
        } else {
            return endings.onAborted((Report.Aborted) report);
        }
        return Optional.empty();
    }

    private void goOnWithout(Report.Exited exit) {
        effects.accept(new JobEffect.RanksGone(this));
        if (exit.progress() == Inspection.Progress.JOINED) {
            deaths.add(new Death(id(), exit.rank(), exit.code(), exit.signal()));
        }
        if (exit.progress() == Inspection.Progress.JOINED || exit.signal() != 0) {
            publish(new JobEvent.Warning(endings.describeDeath(exit.rank()) + "; the job goes on without it"));
        }
    }

    /** Returns false if the job cannot go on without the node. */
    boolean goOnWithout(int node, Problem loss) {
        if (state != State.RUNNING || !endings.survivesLossOf(node)) {
            return false;
        }
        BitSet lost = endings.onLost(node);
        if (!lost.isEmpty()) {
            lost.stream().forEach(rank -> deaths.add(new Death(id(), rank, 0, Signals.KILL)));
            effects.accept(new JobEffect.RanksGone(this));
            publish(new JobEvent.Warning(loss.summary() + "; the job goes on without " + Ranges.ofRanks(lost)
                    + (group.index() == 0 ? "" : " of the spawned job " + group.job())));
        }
        return true;
    }

    /** Tells the ranks of the deaths that they have not heard of. */
    void announceDeaths() {
        if ((state == State.STARTING || state == State.RUNNING)
                && !isDrained()
                && announceNewDeaths()
                && layout.rules().tolerance() == FaultTolerance.HYDRA) {
            signal(JobSpec.ALL_RANKS, Signals.USR1);
        }
    }

    private boolean announceNewDeaths() {
        boolean any = announced < deaths.size();
        while (announced < deaths.size()) {
            effects.accept(new JobEffect.AnnounceDeath(this, deaths.get(announced++)));
        }
        return any;
    }

    boolean isDrained() {
        return undrained.isEmpty();
    }

    private Verdict cannotWireUp() {
        return Verdict.failed(new Problem(
                Headline.STAGED_WIREUP.text(),
                "a rank waits for all " + map.size() + ", and only " + firstWave + " can run at one time",
                "use --oversubscribe for an MPI program, and not --staged"));
    }

    private void onPrepared(int node) {
        unprepared.clear(node);
        effects.accept(new JobEffect.NodeReached(this, node, Milestone.PREPARED));
        if (unprepared.isEmpty() && state == State.CHECKING) {
            state = State.PREPARED;
            effects.accept(new JobEffect.AllReached(this, Milestone.PREPARED));
            effects.accept(new JobEffect.OpenOutput(this));
        }
    }

    void onOutputOpened() {
        if (state == State.PREPARED) {
            state = State.STARTING;
            announceNewDeaths();
            broadcast(new Order.Start(id()));
        }
    }

    private void onStarted(int node, Report.Started start) {
        // A rank that has a pid already has been restarted.
        int fresh = 0;
        boolean takesInput = false;
        for (int i = 0; i < start.ranks().size(); i++) {
            int rank = start.ranks().get(i);
            if (ranks.pidOf(rank) == 0) {
                fresh++;
                takesInput |= rank == inputRank();
            }
        }
        effects.accept(new JobEffect.PublishEach(ranks.onStarted(start)));
        if (fresh == 0) {
            return;
        }
        startedOnNode[node] += fresh;
        started += fresh;
        if (startedOnNode[node] == map.localSize(node)) {
            effects.accept(new JobEffect.NodeReached(this, node, Milestone.STARTED));
        }
        boolean last = started == map.size();
        if (inputRank() == JobSpec.ALL_RANKS ? last : takesInput) {
            effects.accept(new JobEffect.StartInput(this));
        }
        if (last) {
            state = state == State.STARTING ? State.RUNNING : state;
            effects.accept(new JobEffect.AllReached(this, Milestone.STARTED));
        }
    }

    /**
     * A node keeps its ranks' data until the last rank anywhere is gone, since a peer may still fetch it. A launch with dead ranks is
     * kept until the whole job's are gone, since the other launches still name them in fences.
     */
    private void onDrained(int node) {
        if (undrained.get(node)) {
            undrained.clear(node);
            if (undrained.isEmpty()) {
                effects.accept(new JobEffect.AllReached(this, Milestone.DRAINED));
                if (!endings.hasDead()) {
                    release();
                }
            }
        }
    }

    /** Lets the nodes of a drained launch clean up. */
    void release() {
        if (!released) {
            released = true;
            broadcast(new Order.Release(id()));
            endIfFinished();
        }
    }

    private void endIfFinished() {
        if (released && unfinished.isEmpty() && state != State.ENDED) {
            end();
        }
    }

    void onFinished(int node) {
        unfinished.clear(node);
        effects.accept(new JobEffect.NodeReached(this, node, Milestone.FINISHED));
        onDrained(node);
        endIfFinished();
    }

    /** Returns a verdict if the ranks should be running by now, and are not. */
    Optional<Verdict> onStartupDue() {
        if (started >= firstWave || !(state == State.CHECKING || state == State.PREPARED || state == State.STARTING)) {
            return Optional.empty();
        }
        String late = namesOf(
                state == State.STARTING
                        ? IntStream.range(0, startedOnNode.length)
                                .filter(node -> startedOnNode[node] < map.localSize(node))
                        : unprepared.stream());
        return Optional.of(Verdict.failed(new Problem(
                Headline.SLOW_START.with(layout.startupSeconds()),
                started + " of " + map.size() + " ranks run" + (late.isEmpty() ? "" : "; it waits for " + late),
                "check those nodes and their file systems, or raise " + STARTUP_SECONDS)));
    }

    private String namesOf(IntStream nodes) {
        List<String> names = nodes.mapToObj(map.nodes()::get).toList();
        return names.isEmpty() ? "" : NodeList.abridge(names);
    }

    /** @param rank numbered on from the ranks that the job had before these; or {@link JobSpec#ALL_RANKS} */
    void signal(int rank, int signal) {
        if (rank == JobSpec.ALL_RANKS) {
            broadcast(new Order.Signal(id(), rank, signal));
        } else if (group.ownRank(rank) >= 0 && group.ownRank(rank) < map.size()) {
            broadcast(new Order.Signal(id(), group.ownRank(rank), signal));
        }
    }

    void terminate(boolean atOnce) {
        state = isBeforeStart() ? State.CALLED_OFF : State.ENDING;
        broadcast(new Order.Terminate(id(), atOnce));
    }

    /** Leaves the nodes to kill the ranks and clean up by themselves. */
    void abandon() {
        broadcast(new Order.Release(id()));
        undrained.clear();
        unfinished.clear();
        end();
    }

    private void end() {
        state = State.ENDED;
        effects.accept(new JobEffect.AllReached(this, Milestone.FINISHED));
    }

    void broadcast(Order order) {
        if (!unfinished.isEmpty()) {
            effects.accept(new JobEffect.Broadcast(this, order));
        }
    }

    private void publish(JobEvent event) {
        effects.accept(new JobEffect.Publish(event));
    }
}
