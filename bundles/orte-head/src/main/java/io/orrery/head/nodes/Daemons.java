package io.orrery.head.nodes;

import static java.util.Objects.requireNonNull;

import io.orrery.api.NodeDetails.State;
import io.orrery.api.Plan;
import io.orrery.base.Problem;
import io.orrery.base.ProblemException;
import io.orrery.daemon.Fabric;
import io.orrery.daemon.Network;
import io.orrery.daemon.NodeFactory;
import io.orrery.headline.Headline;
import io.orrery.linux.process.ThisProcess;
import io.orrery.placement.cluster.Cluster;
import io.orrery.placement.cluster.Placement;
import io.orrery.placement.hosts.Host;
import io.orrery.placement.hosts.HostPool;
import io.orrery.plm.DaemonLauncher;
import io.orrery.protocol.NodeFacts;
import io.orrery.protocol.Order;
import io.orrery.protocol.Report;
import io.orrery.support.Scheduler;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.Executor;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The nodes of a virtual machine as the head reaches them: its own by a call, unless that has a daemon too, and the others over
 * the network. But for {@link #cluster}, {@link #nodes}, {@link #nameOf}, {@link #startMore}, {@link #start} and {@link #close}, it is confined to the event loop.
 */
public final class Daemons implements Network.Listener, AutoCloseable {
    public static final int HEAD = 0;

    /** Up to so many daemons get a copy each, so that a small job leaves the rest of a large machine alone. */
    private static final int FEW = 8;

    /** What the machine hears, on the loop. */
    public interface Listener {
        void onProgress(int reported, int total);

        void onReport(int daemon, Report report);

        /** A daemon will never be heard again. It may have failed, or have been let go. */
        void onLost(int daemon, Problem problem);

        /**
         * New daemons have reported. They are living, but get no job until the result completes. If that fails, they are ended.
         */
        CompletableFuture<Void> onJoining(List<Integer> daemons);

        /**
         * A node has joined, has other slots, is draining or drained, has left or is lost. The cluster shows that already. The first
         * nodes come up without this.
         *
         * @param reason why it gets no jobs; empty if it is up
         */
        void onNodeChanged(Plan.Node node, State state, String reason);

        /** Returns whether a job holds anything of the node with this index. */
        boolean isInUse(int node);
    }

    /** The cluster at one moment, and the state of each of its nodes. */
    public record Nodes(Cluster cluster, List<State> states) {}

    private record Remote(String host, NodeFacts facts) {}

    /** Completes once the first daemons have told their hardware, or with the first that fails to. */
    public final CompletableFuture<Void> ready = new CompletableFuture<>();

    private final Scheduler loop;

    private final Site site;
    private final DaemonSource source;
    private final Listener listener;
    private final NodeTable table;
    private final NodeChanges changes;
    private final boolean headRunsRanks;
    private final List<DaemonLauncher.Target> firstTargets = new ArrayList<>();
    private final NodeFacts localFacts;
    /** The other daemons that have ever reported, by number. */
    private final SortedMap<Integer, Remote> remotes = new ConcurrentSkipListMap<>();

    private final BitSet dismissed = new BitSet();
    private final BitSet gone = new BitSet();
    private NodeFactory.@Nullable Node localNode;
    private @Nullable CompletableFuture<Void> grown;
    private boolean closed;
    private volatile List<DaemonLauncher.Target> lastTargets = List.of();
    private volatile Network.@Nullable Daemons remote;

    /** @param wanted the nodes of the pool that get a daemon at once. The others get one if a job spawns. */
    public Daemons(Scheduler loop, Executor workers, Site site, BitSet wanted, DaemonSource source, Listener listener) {
        this.loop = loop;
        this.site = site;
        this.source = source;
        this.listener = listener;
        localFacts = NodeFacts.here(site.topology(), site.settings());
        table = new NodeTable(site, localFacts.memory());
        changes = new NodeChanges(loop, workers, this, table, listener);
        headRunsRanks = !source.startsDaemonOnHeadNode();
        for (int node = 0; node < table.size(); node++) {
            Host host = site.pool().hosts().get(node);
            if (isRunByHead(host)) {
                table.assign(node, HEAD, localFacts);
            } else if (wanted.get(node)) {
                firstTargets.add(new DaemonLauncher.Target(host.name(), host.user()));
                table.assign(node, firstTargets.size(), null);
            }
        }
    }

    boolean isRunByHead(Host host) {
        return host.local() && headRunsRanks;
    }

    /** This blocks, so it runs off the loop, before any job is accepted. */
    public void start() {
        Fabric fabric =
                (job, launch, receiver) -> requireNonNull(remote).fabric().open(job, launch, receiver);
        localNode = source.startLocal(fabric, report -> loop.execute(() -> listener.onReport(HEAD, report)));
        if (firstTargets.isEmpty()) {
            ready.complete(null);
        } else {
            startNetwork();
        }
    }

    private Network.Daemons startNetwork() {
        HostPool pool = site.pool();
        Network.Daemons started =
                source.startRemote(firstTargets, pool.isManaged() ? pool.hosts().size() : 0, this);
        remote = started;
        return started;
    }

    /** Returns how many daemons there are at first, the head included. */
    public int firstCount() {
        return 1 + firstTargets.size();
    }

    public NodeChanges changes() {
        return changes;
    }

    /** Gives a daemon to every node that has had none and may be used. It completes on the loop. */
    public CompletableFuture<Void> grow() {
        if (grown == null) {
            List<Integer> nodes = IntStream.range(0, table.size())
                    .filter(node -> table.stateOf(node) == State.UP && table.daemonOf(node) == NodeTable.NO_DAEMON)
                    .boxed()
                    .toList();
            grown = nodes.isEmpty()
                    ? CompletableFuture.completedFuture(null)
                    : changes.add(pool -> new HostPool.Addition(pool, nodes));
        }
        return grown;
    }

    /** Returns the nodes that the machine began with. */
    public HostPool firstPool() {
        return site.pool();
    }

    /** This blocks. A machine that began on the head's node alone gets its network only now. */
    synchronized void startMore(List<DaemonLauncher.Target> targets) {
        if (closed) {
            throw new ProblemException(Headline.THIS_DVM_HAS_CLOSED.text(), "", "");
        }
        lastTargets = targets;
        Network.Daemons others = remote;
        (others != null ? others : startNetwork()).add(targets);
    }

    /** Until a node's daemon has reported, it is taken to have this machine's hardware. */
    public Cluster cluster() {
        return table.cluster();
    }

    public Nodes nodes() {
        return table.snapshot();
    }

    /** Call it when a job has given its slots back, since a draining node may wait for that. */
    public void onSlotsFreed() {
        changes.onSlotsFreed();
    }

    @Override
    public void onProgress(int reported, int started) {
        listener.onProgress(reported + 1, started + 1);
    }

    @Override
    public void onReady(List<NodeFacts> nodes) {
        for (int daemon : remember(1, firstTargets, nodes)) {
            table.assign(table.nodeOf(daemon).orElseThrow(), daemon, nodes.get(daemon - 1));
        }
        table.rebuild(site.pool());
        ready.complete(null);
    }

    @Override
    public void onAdded(int first, List<NodeFacts> nodes) {
        changes.onAdded(remember(first, lastTargets, nodes));
    }

    /** Returns the numbers of these daemons. */
    private List<Integer> remember(int first, List<DaemonLauncher.Target> targets, List<NodeFacts> nodes) {
        var numbers = new ArrayList<Integer>();
        for (int target = 0; target < targets.size(); target++) {
            numbers.add(first + target);
            remotes.put(first + target, new Remote(targets.get(target).host(), nodes.get(target)));
        }
        return numbers;
    }

    @Override
    public void onAddFailed(Problem problem) {
        changes.onAddFailed(problem);
    }

    NodeFacts factsOf(int daemon) {
        return daemon == HEAD ? localFacts : requireNonNull(remotes.get(daemon)).facts();
    }

    /** Returns whether a daemon has reported from the node. */
    public boolean isUp(int node) {
        return table.factsOf(node).isPresent();
    }

    public int daemonOf(int node) {
        return table.daemonOf(node);
    }

    public Set<String> aliasesOf(int node) {
        Host host = cluster().pool().hosts().get(node);
        var aliases =
                new LinkedHashSet<>(table.factsOf(node).map(NodeFacts::aliases).orElse(List.of()));
        aliases.addAll(host.local() ? site.localAliases() : List.of());
        aliases.remove(host.name());
        return aliases;
    }

    @Override
    public void onReport(int daemon, Report report) {
        listener.onReport(daemon, report);
    }

    @Override
    public void onLost(BitSet daemons, Problem problem) {
        ready.completeExceptionally(new ProblemException(problem));
        List<Integer> fresh =
                daemons.stream().filter(daemon -> !gone.get(daemon)).boxed().toList();
        gone.or(daemons);
        changes.onGone(fresh, dismissed, problem);
        fresh.forEach(daemon -> listener.onLost(daemon, problem));
    }

    /** Returns whether it has reported, and has neither gone nor been told to. */
    boolean isLiving(int daemon) {
        return daemon == HEAD || (remotes.containsKey(daemon) && !gone.get(daemon) && !dismissed.get(daemon));
    }

    boolean relaysForOthers(int daemon) {
        return requireNonNull(remote).childrenOf(daemon).stream().anyMatch(this::isLiving);
    }

    void dismiss(int daemon) {
        dismissed.set(daemon);
        requireNonNull(remote).dismiss(daemon);
    }

    /** Returns the daemon of each node that a placement uses. */
    public List<Integer> of(Placement placement) {
        var daemons = new ArrayList<Integer>();
        for (Placement.Share share : placement.shares()) {
            daemons.add(table.daemonOf(share.node()));
        }
        return daemons;
    }

    List<Integer> living() {
        return Stream.concat(Stream.of(HEAD), remotes.keySet().stream().filter(this::isLiving))
                .toList();
    }

    String nameOf(int daemon) {
        return daemon == HEAD
                ? ThisProcess.hostName()
                : requireNonNull(remotes.get(daemon)).host();
    }

    public Map<String, String> rankVariables() {
        Network.Daemons others = remote;
        return others == null ? Map.of() : others.rankVariables();
    }

    /** Sends an order to all of a job's daemons. */
    public void broadcast(List<Integer> daemons, Order order) {
        if (daemons.size() > FEW) {
            requireNonNull(remote).xcast(order);
        } else {
            for (int daemon : daemons) {
                if (daemon != HEAD) {
                    send(daemon, order);
                }
            }
        }
        int local = daemons.indexOf(HEAD);
        if (local >= 0) {
            send(
                    HEAD,
                    order instanceof Order.Prepare prepare
                            ? new Order.Prepare(
                                    order.job(), () -> prepare.launch().get().onNode(local))
                            : order);
        }
    }

    public void send(int daemon, Order order) {
        if (daemon == HEAD) {
            requireNonNull(localNode).obey(order);
        } else {
            requireNonNull(remote).send(daemon, order);
        }
    }

    @Override
    public synchronized void close() {
        closed = true;
        if (localNode != null) {
            localNode.close();
        }
        Network.Daemons others = remote;
        if (others != null) {
            others.close();
        }
    }
}
