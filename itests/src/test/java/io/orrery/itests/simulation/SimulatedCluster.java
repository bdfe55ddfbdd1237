package io.orrery.itests.simulation;

import io.orrery.base.Problem;
import io.orrery.base.ProblemException;
import io.orrery.daemon.Fabric;
import io.orrery.daemon.Network;
import io.orrery.grpcomm.RoutingTree;
import io.orrery.head.nodes.DaemonSource;
import io.orrery.link.tree.Trees;
import io.orrery.mca.Settings;
import io.orrery.node.LocalNode;
import io.orrery.node.job.NodeServices;
import io.orrery.plm.DaemonLauncher;
import io.orrery.protocol.NodeFacts;
import io.orrery.protocol.Order;
import io.orrery.protocol.Report;
import io.orrery.support.MemoryBudget;
import io.orrery.testing.PlainSelector;
import io.orrery.topo.CpuSet;
import io.orrery.topo.Level;
import io.orrery.topo.Topology;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Real nodes on {@link SimulatedPlatform}s, and the network between them and the head. Daemon 0 is the head's own. */
final class SimulatedCluster implements DaemonSource, Network.Daemons {
    static final Topology FOUR_CORES = fourCores();

    private record Daemon(LocalNode node, Executor fromHead) {}

    final List<MemoryBudget> budgets = new ArrayList<>();
    final BitSet lost = new BitSet();
    /** The daemons that have ended without a fault of theirs: they were dismissed, or their add failed. */
    final BitSet ended = new BitSet();

    final PlainSelector selector;

    private final Reality reality;
    private final Settings settings;
    private final int stuckOneIn;
    private final List<Daemon> daemons = new ArrayList<>();
    private final List<Executor> toHead = new ArrayList<>();
    /** By job, then by node. */
    private final Map<Integer, Map<Integer, Fabric.Receiver>> receivers = new HashMap<>();

    private final Map<Integer, List<Consumer<List<byte[]>>>> fences = new HashMap<>();
    private final BitSet admitted = new BitSet();
    private Network.Listener head;
    private RoutingTree firstTree = new Trees.Radix(1, 1);

    SimulatedCluster(Reality reality, Settings settings, int stuckOneIn) {
        this.reality = reality;
        this.settings = settings;
        this.stuckOneIn = stuckOneIn;
        selector = new PlainSelector().with("erratic", new ErraticWireup(reality));
    }

    private static Topology fourCores() {
        List<CpuSet> cores = Stream.of("0", "1", "2", "3").map(CpuSet::parse).toList();
        CpuSet all = CpuSet.parse("0-3");
        return new Topology(
                Map.of(Level.HWTHREAD, cores, Level.CORE, cores, Level.SOCKET, List.of(all)), List.of(), all);
    }

    MemoryBudget newBudget() {
        budgets.add(new MemoryBudget(1 << 30, "simulated"));
        return budgets.get(budgets.size() - 1);
    }

    @Override
    public LocalNode startLocal(Fabric fabric, Consumer<Report> reports) {
        var services = new NodeServices(
                reality.loop(),
                reality.workers(stuckOneIn),
                selector,
                settings,
                FOUR_CORES,
                fabric,
                newBudget(),
                "n" + daemons.size(),
                reports);
        var node = new LocalNode(services, new SimulatedPlatform(reality, reports), new NoSwaps());
        daemons.add(new Daemon(node, reality.connection()));
        toHead.add(reality.connection());
        return node;
    }

    @Override
    public Network.Daemons startRemote(
            List<DaemonLauncher.Target> targets, int allocatedNodes, Network.Listener listener) {
        head = listener;
        firstTree = new Trees.Radix(1 + targets.size(), List.of(1, 2, 64).get(reality.dice.nextInt(3)));
        targets.forEach(target -> admitted.set(startDaemon()));
        if (!targets.isEmpty()) {
            reality.after(reality.upTo(100), () -> head.onReady(factsOf(targets)));
        }
        return this;
    }

    private static List<NodeFacts> factsOf(List<DaemonLauncher.Target> targets) {
        return Collections.nCopies(targets.size(), new NodeFacts(FOUR_CORES, 8L << 30, List.of()));
    }

    private int startDaemon() {
        int daemon = daemons.size();
        startLocal(fabric(), report -> {
            if (isRunning(daemon)) {
                toHead.get(daemon).execute(() -> head.onReport(daemon, report));
            }
        });
        return daemon;
    }

    private boolean isRunning(int daemon) {
        return !lost.get(daemon) && !ended.get(daemon);
    }

    /** Returns the daemons that run, but for the head's own. */
    List<Integer> running() {
        return IntStream.range(1, daemons.size())
                .filter(this::isRunning)
                .boxed()
                .toList();
    }

    @Override
    public void add(List<DaemonLauncher.Target> targets) {
        if (reality.oneIn(20)) {
            throw new ProblemException("simulated: nothing can start a daemon", "", "");
        }
        int first = daemons.size();
        targets.forEach(target -> startDaemon());
        int end = daemons.size();
        reality.after(reality.upTo(200), () -> {
            if (reality.oneIn(6)) {
                ended.set(first, end);
                head.onAddFailed(new Problem("simulated: a daemon did not start", "", ""));
            } else {
                admitted.set(first, end);
                head.onAdded(first, factsOf(targets));
            }
        });
    }

    @Override
    public List<Integer> childrenOf(int daemon) {
        return Trees.reaching(firstTree, daemon).childrenOf(daemon);
    }

    @Override
    public void dismiss(int daemon) {
        daemons.get(daemon).fromHead().execute(() -> cutOff(daemon, ended, "dismissed n" + daemon));
    }

    /** Makes a daemon fail, if there is one that the head knows of. */
    void loseOne() {
        List<Integer> known = running().stream().filter(admitted::get).toList();
        if (!known.isEmpty()) {
            int daemon = known.get(reality.dice.nextInt(known.size()));
            cutOff(daemon, lost, "lost n" + daemon);
        }
    }

    /** Ends a daemon and all below it. As real ones do, they end their jobs by themselves. */
    private void cutOff(int daemon, BitSet fate, String what) {
        if (!isRunning(daemon)) {
            return;
        }
        // Those that are gone already are left out, since the news of that may still be on its way.
        var subtree = new BitSet();
        Trees.subtree(Trees.reaching(firstTree, daemon), daemon).stream()
                .filter(this::isRunning)
                .forEach(subtree::set);
        fate.or(subtree);
        subtree.stream().forEach(below -> {
            var unused = daemons.get(below).node().abandonJobs();
        });
        reality.after(
                reality.upTo(500),
                () -> toHead.get(daemon).execute(() -> head.onLost(subtree, new Problem(what, "", ""))));
    }

    /** Returns whether no node has a job left. It stops them. */
    boolean isEmpty() {
        List<CompletableFuture<Void>> emptied =
                daemons.stream().map(daemon -> daemon.node().abandonJobs()).toList();
        var empty = new AtomicBoolean();
        reality.after(Duration.ZERO, () -> empty.set(emptied.stream().allMatch(CompletableFuture::isDone)));
        reality.runUntilQuiet();
        return empty.get();
    }

    @Override
    public Fabric fabric() {
        return (job, launch, receiver) -> {
            Runnable release = reality.hold("collectives");
            receivers.computeIfAbsent(job, first -> new HashMap<>()).put(launch.node(), receiver);
            return new Fabric.Peers() {
                @Override
                public void allgather(
                        String channel,
                        BitSet ranks,
                        byte[] contribution,
                        Consumer<List<byte[]>> done,
                        Consumer<Problem> failed) {
                    List<Consumer<List<byte[]>>> waiting = fences.computeIfAbsent(job, first -> new ArrayList<>());
                    waiting.add(done);
                    if (waiting.size() == launch.daemons().size()) {
                        fences.remove(job)
                                .forEach(member ->
                                        reality.after(reality.upTo(3), () -> member.accept(List.of(contribution))));
                    }
                }

                @Override
                public void send(int node, String channel, byte[] message) {
                    reality.after(
                            reality.upTo(3),
                            () -> receivers
                                    .get(job)
                                    .getOrDefault(node, (from, name, bytes) -> {})
                                    .onMessage(launch.node(), channel, message));
                }

                @Override
                public void close() {
                    receivers.get(job).remove(launch.node());
                    release.run();
                }
            };
        };
    }

    @Override
    public Map<String, String> rankVariables() {
        return Map.of();
    }

    @Override
    public void xcast(Order order) {
        admitted.stream().forEach(daemon -> send(daemon, order));
    }

    @Override
    public void send(int daemon, Order order) {
        int node = order instanceof Order.Prepare prepare
                ? prepare.launch().get().daemons().indexOf(daemon)
                : 0;
        Order arriving = order instanceof Order.Prepare prepare
                ? new Order.Prepare(order.job(), () -> prepare.launch().get().onNode(node))
                : order;
        daemons.get(daemon).fromHead().execute(() -> {
            if (isRunning(daemon) && node >= 0) {
                daemons.get(daemon).node().obey(arriving);
            }
        });
    }

    @Override
    public void close() {}
}
