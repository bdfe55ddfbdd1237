package io.orrery.link;

import com.google.protobuf.ByteString;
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
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The head's side of a virtual machine of several nodes. */
final class HeadDaemons implements Network.Daemons, Member.Role {

    private final EventLoop loop;
    /** The first version. */
    private final Membership membership;

    private final Selector selector;
    private final int allocatedNodes;

    private final Network.Listener listener;
    private final Member member;
    private final Map<String, String> rankVariables;
    /** Those of the first daemons that have reported. */
    private final SortedMap<Integer, NodeFacts> reported = new TreeMap<>();
    /** By daemon, the adds of which something is left. */
    private final Map<Integer, Newcomers> added = new HashMap<>();

    /** Like nodes share one model. */
    private final Map<ByteString, Topology> models = new HashMap<>();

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

        this.loop = loop;
        this.membership = membership;
        this.selector = selector;
        this.allocatedNodes = allocatedNodes;

        this.listener = listener;
        rankVariables = launcher.rankVariables();
        member = new Member(loop, memory, membership, selector, new Starters(loop, membership, version), this);
        try {
            if (!membership.toStart().isEmpty()) {
                member.starters.startFirst(launcher, allocatedNodes, member.mesh::reportLoss);
            }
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

    private static Topology decode(ByteString topology) {
        try {
            return WireValues.topology(Wire.Topology.parseFrom(topology));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void onReady(int daemon, Wire.Ready ready) {
        var facts = new NodeFacts(
                models.computeIfAbsent(ready.getTopology(), HeadDaemons::decode),
                ready.getMemory(),
                ready.getAliasesList());
        if (daemon < membership.tree().size()) {
            onFirstReady(daemon, facts);
        } else if (added.containsKey(daemon)) {
            added.get(daemon).onReady(daemon, facts);
        }
    }

    private void onFirstReady(int daemon, NodeFacts facts) {
        int started = membership.tree().size() - 1;
        member.starters.onArrived(daemon);
        reported.put(daemon, facts);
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
        deadline = member.starters.pauses.deadline(
                Timeouts.launch(membership.settings()).multipliedBy(2), () -> {
                    int missing = IntStream.range(1, membership.tree().size())
                            .filter(other -> !reported.containsKey(other))
                            .findFirst()
                            .orElseThrow();
                    member.mesh.reportLoss(
                            missing,
                            new Problem(
                                    Headline.CANNOT_START_DAEMON.with(membership.nameOf(missing)),
                                    "it never reported",
                                    ""));
                });
    }

    @Override
    public void onLossReported(int daemon, Problem problem) {
        Problem told = member.starters
                .pauses
                .recent()
                .map(pause -> afterPause(pause, daemon, problem))
                .orElse(problem);
        Newcomers newcomers = added.remove(daemon);
        if (daemon < membership.tree().size() || (newcomers != null && newcomers.onLost(daemon, told))) {
            listener.onLost(member.mesh.subtree(daemon), told);
            member.mesh.announceLoss(daemon, told);
        }
    }

    /** The node may be well, and have given up on us. */
    private Problem afterPause(Duration pause, int daemon, Problem problem) {
        return new Problem(
                Headline.LOST_WHILE_SUSPENDED.with(
                        pause.toSeconds(), member.membership().nameOf(daemon)),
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
    public void add(List<DaemonLauncher.Target> targets) {
        try (Selection<DaemonLauncher> launchers = TreeNetwork.launchers(
                selector, membership.settings(), targets.get(0).host())) {
            var launcher = new GuardedLauncher(launchers.winners().get(0));
            var newcomers = new Newcomers(loop, member, targets, launcher, allocatedNodes, listener);
            loop.execute(() -> {
                added.values().removeIf(Newcomers::haveGone);
                newcomers.daemons().forEach(daemon -> added.put(daemon, newcomers));
                newcomers.start();
            });
        }
    }

    @Override
    public List<Integer> childrenOf(int daemon) {
        return member.membership().tree().childrenOf(daemon);
    }

    @Override
    public void dismiss(int daemon) {
        member.mesh.send(daemon, Wire.Payload.newBuilder().setDismissed(true).build());
    }

    @Override
    public void xcast(Order order) {
        member.failures.run(order.job(), () -> XcastPieces.cut(OrderCodec.encode(order), member.mesh::xcast));
    }

    @Override
    public void send(int daemon, Order order) {
        member.failures.run(order.job(), () -> member.mesh.send(daemon, OrderCodec.encode(order)));
    }

    @Override
    public void close() {
        loop.execute(() -> added.values().forEach(Newcomers::stopListening));
        member.close();
    }
}
