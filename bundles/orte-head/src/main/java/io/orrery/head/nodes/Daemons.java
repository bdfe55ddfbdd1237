package io.orrery.head.nodes;

import static java.util.Objects.requireNonNull;

import io.orrery.base.Problem;
import io.orrery.base.ProblemException;
import io.orrery.daemon.Fabric;
import io.orrery.daemon.Network;
import io.orrery.daemon.NodeFactory;
import io.orrery.linux.process.ThisProcess;
import io.orrery.placement.cluster.Cluster;
import io.orrery.placement.cluster.Placement;
import io.orrery.placement.hosts.Host;
import io.orrery.plm.DaemonLauncher;
import io.orrery.protocol.NodeFacts;
import io.orrery.protocol.Order;
import io.orrery.protocol.Report;
import io.orrery.support.Scheduler;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The nodes of a virtual machine as the head reaches them: its own by a call, unless that has a daemon too, and the others over the network. But for
 * {@link #cluster}, {@link #start} and {@link #close}, it is confined to the event loop.
 */
public final class Daemons implements Network.Listener, AutoCloseable {
    public static final int HEAD = 0;
    private static final int NONE = -1;
    /** Up to so many daemons get a copy each, so that a small job leaves the rest of a large machine alone. */
    private static final int FEW = 8;

    /** What the machine hears, on the loop. */
    public interface Listener {
        void onProgress(int reported, int total);

        void onReport(int daemon, Report report);

        void onLost(int daemon, Problem problem);
    }

    /** Completes once the first daemons have told their hardware, or with the first that fails to. */
    public final CompletableFuture<Void> ready = new CompletableFuture<>();

    private final Scheduler loop;

    private final Site site;
    private final DaemonSource source;
    private final Listener listener;
    private final int[] daemonOfNode;
    private final List<DaemonLauncher.Target> targets = new ArrayList<>();
    private final int spare;
    private final Map<Integer, Problem> lost = new HashMap<>();
    private final NodeFacts localFacts;
    private List<NodeFacts> facts = List.of();
    private NodeFactory.@Nullable Node localNode;
    private @Nullable CompletableFuture<Void> grown;
    private boolean closed;
    private volatile Network.@Nullable Daemons remote;
    private volatile Cluster cluster;

    /** @param wanted the nodes of the pool that get a daemon at once. The others get one if a job spawns. */
    public Daemons(Scheduler loop, Site site, BitSet wanted, DaemonSource source, Listener listener) {
        this.loop = loop;
        this.site = site;
        this.source = source;
        this.listener = listener;
        localFacts = NodeFacts.here(site.topology(), site.settings());
        daemonOfNode = new int[site.pool().hosts().size()];
        Arrays.fill(daemonOfNode, NONE);
        cluster = site.assumedCluster();
        boolean headRunsRanks = !source.startsDaemonOnHeadNode();
        number(wanted, headRunsRanks);
        int first = targets.size();
        number(cluster.available(), headRunsRanks);
        spare = targets.size() - first;
    }

    private void number(BitSet nodes, boolean headRunsRanks) {
        for (int node = 0; node < daemonOfNode.length; node++) {
            Host host = site.pool().hosts().get(node);
            if (host.local() && headRunsRanks) {
                daemonOfNode[node] = HEAD;
            } else if (nodes.get(node) && daemonOfNode[node] == NONE) {
                targets.add(new DaemonLauncher.Target(host.name(), host.user()));
                daemonOfNode[node] = targets.size();
            }
        }
    }

    /** This blocks, so it runs off the loop, before any job is accepted. */
    public void start() {
        Fabric fabric =
                (job, launch, receiver) -> requireNonNull(remote).fabric().open(job, launch, receiver);
        localNode = source.startLocal(fabric, report -> loop.execute(() -> listener.onReport(HEAD, report)));
        if (firstCount() == 1) {
            ready.complete(null);
        } else {
            remote = startNetwork(spare);
        }
    }

    private Network.Daemons startNetwork(int spareTargets) {
        return source.startRemote(targets, spareTargets, site.pool().isManaged() ? daemonOfNode.length : 0, this);
    }

    /** Returns how many daemons there are at first, the head included. */
    public int firstCount() {
        return 1 + targets.size() - spare;
    }

    /** Gives every node a daemon. It completes on the loop. */
    public CompletableFuture<Void> grow(Executor pool) {
        if (grown == null) {
            var growth = new CompletableFuture<Void>();
            grown = growth;
            if (spare == 0) {
                growth.complete(null);
            } else {
                pool.execute(() -> startSpare(growth));
            }
        }
        return grown;
    }

    private synchronized void startSpare(CompletableFuture<Void> growth) {
        try {
            Network.Daemons first = remote;
            if (!closed && first != null) {
                first.grow();
            } else if (!closed) {
                remote = startNetwork(0);
            }
        } catch (RuntimeException e) {
            loop.execute(() -> growth.completeExceptionally(e));
        }
    }

    /** Until a node's daemon has reported, it is taken to have this machine's hardware. */
    public Cluster cluster() {
        return cluster;
    }

    @Override
    public void onProgress(int reported, int started) {
        if (grown == null) {
            listener.onProgress(reported + 1, started + 1);
        }
    }

    @Override
    public void onReady(List<NodeFacts> nodes) {
        facts = nodes;
        cluster = Cluster.of(site.pool(), node -> factsOf(node).topology(), site.settings());
        lost.forEach(this::exclude);
        (grown == null ? ready : grown).complete(null);
    }

    private NodeFacts factsOf(int node) {
        int daemon = daemonOfNode[node];
        return daemon == HEAD
                ? localFacts
                : isUp(node) ? facts.get(daemon - 1) : new NodeFacts(site.topology(), List.of());
    }

    public boolean isUp(int node) {
        return daemonOfNode[node] != NONE && daemonOfNode[node] <= facts.size();
    }

    public int daemonOf(int node) {
        return daemonOfNode[node];
    }

    public Set<String> aliasesOf(int node) {
        var aliases = new LinkedHashSet<>(factsOf(node).aliases());
        aliases.addAll(site.pool().hosts().get(node).local() ? site.localAliases() : List.of());
        aliases.remove(site.pool().hosts().get(node).name());
        return aliases;
    }

    @Override
    public void onReport(int daemon, Report report) {
        listener.onReport(daemon, report);
    }

    @Override
    public void onLost(BitSet daemons, Problem problem) {
        var failure = new ProblemException(problem);
        ready.completeExceptionally(failure);
        if (grown != null) {
            grown.completeExceptionally(failure);
        }
        List<Integer> fresh = daemons.stream()
                .filter(daemon -> lost.putIfAbsent(daemon, problem) == null)
                .boxed()
                .toList();
        fresh.forEach(daemon -> exclude(daemon, problem));
        fresh.forEach(daemon -> listener.onLost(daemon, problem));
    }

    private void exclude(int daemon, Problem problem) {
        var nodes = new BitSet();
        IntStream.range(0, daemonOfNode.length)
                .filter(node -> daemonOfNode[node] == daemon)
                .forEach(nodes::set);
        cluster = cluster.without(nodes, problem.what());
    }

    /** Returns the daemon of each node that a placement uses. */
    public List<Integer> of(Placement placement) {
        var daemons = new ArrayList<Integer>();
        for (Placement.Share share : placement.shares()) {
            daemons.add(daemonOfNode[share.node()]);
        }
        return daemons;
    }

    List<Integer> living() {
        return IntStream.rangeClosed(HEAD, facts.size())
                .filter(daemon -> !lost.containsKey(daemon))
                .boxed()
                .toList();
    }

    String nameOf(int daemon) {
        return daemon == HEAD ? ThisProcess.hostName() : targets.get(daemon - 1).host();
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
