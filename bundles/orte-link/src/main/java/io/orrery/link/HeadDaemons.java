package io.orrery.link;

import io.orrery.base.Problem;
import io.orrery.daemon.Fabric;
import io.orrery.daemon.Network;
import io.orrery.headline.Headline;
import io.orrery.link.launch.GuardedLauncher;
import io.orrery.link.tree.Membership;
import io.orrery.link.tree.Trees;
import io.orrery.linux.loop.EventLoop;
import io.orrery.mca.Selection;
import io.orrery.mca.Selector;
import io.orrery.plm.DaemonLauncher;
import io.orrery.protocol.NodeFacts;
import io.orrery.protocol.Order;
import io.orrery.protocol.Report;
import io.orrery.protocol.wire.OrderCodec;
import io.orrery.protocol.wire.ReportCodec;
import io.orrery.protocol.wire.Wire;
import io.orrery.protocol.wire.WireValues;
import io.orrery.support.MemoryBudget;
import io.orrery.support.Scheduler;
import io.orrery.support.Timeouts;
import io.orrery.topo.Topology;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The head's side of a virtual machine of several nodes. */
final class HeadDaemons implements Network.Daemons, Member.Role {

    private final Membership membership;
    private final Network.Listener listener;
    private final Member member;
    private final Map<String, String> rankVariables;
    private final Consumer<List<Integer>> launch;
    private final SortedMap<Integer, NodeFacts> reported = new TreeMap<>();
    /** How many daemons have been started. */
    private volatile int started;

    /** Like nodes share one model. */
    private final Map<Wire.Topology, Topology> models = new HashMap<>();

    private Scheduler.@Nullable Timer deadline;

    HeadDaemons(
            EventLoop loop,
            MemoryBudget memory,
            Membership membership,
            Selector selector,
            GuardedLauncher launcher,
            int allocatedNodes,
            String version,
            Network.Listener listener) {

        this.membership = membership;
        this.listener = listener;
        rankVariables = launcher.rankVariables();
        member = new Member(loop, memory, membership, selector, this);
        launch = daemons -> {
            try (Selection<DaemonLauncher> again =
                    TreeNetwork.launchers(selector, membership.settings(), membership.nameOf(daemons.get(0)))) {
                member.startDaemons(daemons, new GuardedLauncher(again.winners().get(0)), allocatedNodes, version);
            }
        };
        started = membership.firstSpare() - 1;
        try {
            member.startDaemons(membership.toStart(), launcher, allocatedNodes, version);
        } catch (RuntimeException e) {
            member.close();
            throw e;
        }
    }

    @Override
    public void deliver(int from, Wire.Payload payload) {
        if (payload.hasReady()) {
            onReady(from, payload.getReady());
        }
        for (Wire.Report report : ReportCodec.reportsIn(payload)) {
            member.failures.run(report.getJob(), () -> listener.onReport(from, ReportCodec.decode(report)));
        }
    }

    @Override
    public void report(Report report) {
        listener.onReport(Trees.HEAD, report);
    }

    private void onReady(int daemon, Wire.Topology topology) {
        member.onArrived(daemon);
        reported.put(
                daemon,
                new NodeFacts(
                        models.computeIfAbsent(
                                topology.toBuilder().clearAliases().build(), WireValues::topology),
                        topology.getAliasesList()));
        listener.onProgress(reported.size(), started);
        if (deadline != null) {
            deadline.cancel();
        }
        if (reported.size() == started) {
            member.stopListening();
            listener.onReady(List.copyOf(reported.values()));
            return;
        }
        // Whoever starts a daemon gives up sooner and can say more. This is for one that hangs itself.
        deadline = member.pauses.deadline(Timeouts.launch(membership.settings()).multipliedBy(2), () -> {
            int missing = IntStream.range(1, membership.tree().size())
                    .filter(other -> !reported.containsKey(other))
                    .findFirst()
                    .orElseThrow();
            member.mesh.reportLoss(
                    missing,
                    new Problem(
                            Headline.CANNOT_START_DAEMON.with(membership.nameOf(missing)), "it never reported", ""));
        });
    }

    @Override
    public void onLossReported(int daemon, Problem problem) {
        Problem told = member.pauses
                .recent()
                .map(pause -> afterPause(pause, daemon, problem))
                .orElse(problem);
        listener.onLost(Trees.subtree(membership.tree(), daemon), told);
        member.mesh.announceLoss(daemon, told);
    }

    /** The node may be well, and have given up on us. */
    private Problem afterPause(Duration pause, int daemon, Problem problem) {
        return new Problem(
                Headline.LOST_WHILE_SUSPENDED.with(pause.toSeconds(), membership.nameOf(daemon)),
                problem.cause(),
                "if the node is up, raise " + Timeouts.HEARTBEAT_SECONDS + " above the longest such pause");
    }

    @Override
    public void onParentLost() {
        throw new IllegalStateException("the head has no parent");
    }

    @Override
    public Fabric fabric() {
        return member.fabric;
    }

    @Override
    public Map<String, String> rankVariables() {
        return rankVariables;
    }

    @Override
    public void grow() {
        started = membership.tree().size() - 1;
        launch.accept(
                IntStream.rangeClosed(membership.firstSpare(), started).boxed().toList());
    }

    @Override
    public void xcast(Order order) {
        member.failures.run(order.job(), () -> member.mesh.xcast(OrderCodec.encode(order)));
    }

    @Override
    public void send(int daemon, Order order) {
        member.failures.run(order.job(), () -> member.mesh.send(daemon, OrderCodec.encode(order)));
    }

    @Override
    public void close() {
        member.close();
    }
}
