package io.orrery.link;

import static java.util.Objects.requireNonNull;

import io.orrery.base.Problem;
import io.orrery.base.ProblemException;
import io.orrery.daemon.Fabric;
import io.orrery.daemon.Network;
import io.orrery.headline.Headline;
import io.orrery.link.launch.GuardedLauncher;
import io.orrery.link.transport.Dialer;
import io.orrery.link.transport.Link;
import io.orrery.link.transport.Message;
import io.orrery.link.tree.Membership;
import io.orrery.link.tree.Trees;
import io.orrery.linux.loop.EventLoop;
import io.orrery.linux.process.ThisProcess;
import io.orrery.mca.Selection;
import io.orrery.mca.Selector;
import io.orrery.mca.Settings;
import io.orrery.plm.DaemonLauncher;
import io.orrery.protocol.NodeFacts;
import io.orrery.protocol.Order;
import io.orrery.protocol.Report;
import io.orrery.protocol.wire.OrderCodec;
import io.orrery.protocol.wire.ReportCodec;
import io.orrery.protocol.wire.Wire;
import io.orrery.protocol.wire.WireValues;
import io.orrery.support.MemoryBudget;
import io.orrery.support.NodeVariables;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The place in the tree of a daemon other than the head: it dials its parent, takes orders and sends reports. */
final class DaemonUplink implements Network.Uplink, Member.Role {
    private final EventLoop loop;
    private final Membership membership;
    private final Selector selector;

    private final Consumer<Optional<Problem>> onEnd;
    private final Member member;
    private final ReportBatcher reports;
    private final StackMerger stacks;
    private final XcastPieces pieces = new XcastPieces();

    /** Completes when the constructor has. A child may fail before that. */
    private final CompletableFuture<Member> whole = new CompletableFuture<>();

    private @Nullable Consumer<Order> node;

    DaemonUplink(
            EventLoop loop,
            MemoryBudget memory,
            Membership membership,
            Selector selector,
            String version,
            Consumer<Optional<Problem>> onEnd) {
        this.loop = loop;
        this.membership = membership;
        this.selector = selector;

        this.onEnd = onEnd;
        // Each level of the tree waits for this, so the children come before all else.
        var starters = new Starters(loop, membership, version);
        if (!membership.toStart().isEmpty()) {
            startChildren(starters);
        }
        member = new Member(loop, memory, membership, selector, starters, this);
        reports = new ReportBatcher(loop::after, this::sendToHead);
        stacks = new StackMerger(loop::after, this::sendToParent);
        whole.complete(member);
    }

    @Override
    public Fabric fabric() {
        return member.fabric;
    }

    @Override
    public void join(NodeFacts facts, Consumer<Order> orders) {
        loop.execute(() -> {
            node = orders;
            sendToHead(Wire.Payload.newBuilder()
                    .setReady(Wire.Ready.newBuilder()
                            .setTopology(WireValues.topology(facts.topology()).toByteString())
                            .setMemory(facts.memory())
                            .addAllAliases(facts.aliases()))
                    .build());
            dial(membership.ticket().getIntroducer(), membership.ticket().getIntroducerAddressesList());
        });
    }

    private void startChildren(Starters starters) {
        try (Selection<DaemonLauncher> launchers = selector.select(DaemonLauncher.FRAMEWORK, membership.settings())) {
            if (launchers.winners().isEmpty()) {
                throw new ProblemException(
                        Headline.NO_TREE_LAUNCH.with(ThisProcess.hostName()),
                        launchers.declines(),
                        "pass --mca plm_rsh_no_tree_spawn 1");
            }
            starters.startFirst(new GuardedLauncher(launchers.winners().get(0)), 0, (child, problem) -> {
                var unused = whole.thenAcceptAsync(made -> made.mesh.reportLoss(child, problem), loop);
            });
        } catch (RuntimeException e) {
            starters.close(() -> {});
            throw e;
        }
    }

    private void dial(int daemon, List<Wire.Address> addresses) {
        var unused = new Dialer(
                loop,
                member.starters.pauses,
                member.credentials,
                Dialer.Call.to(daemon, addresses, membership),
                link -> greet(daemon, link),
                problem -> onEnd.accept(Optional.of(problem)));
    }

    private void greet(int daemon, Link link) {
        link.handOver(new Link.Owner() {
            @Override
            public void onMessage(Link from, Message message) throws IOException {
                List<Wire.Address> parent =
                        Wire.Welcome.parseFrom(message.parts().get(0)).getParentList();
                if (parent.isEmpty()) {
                    member.neighbours.attach(daemon, link);
                } else {
                    link.close();
                    dial(membership.parent(), parent);
                }
            }

            @Override
            public void onBroken(Link broken, String reason) {
                onEnd.accept(Optional.of(new Problem(
                        Headline.DAEMON_NOT_ADMITTED.with(membership.nameOf(daemon), ThisProcess.hostName()),
                        reason,
                        "")));
            }
        });
        link.send(Message.control(Wire.Hello.newBuilder()
                .setDaemon(membership.self())
                .addAllAddresses(member.addresses())
                .build()
                .toByteArray()));
    }

    @Override
    public void report(Report report) {
        if (!(report instanceof Report.StacksTaken taken)) {
            member.failures.run(report.job(), () -> reports.send(report));
        } else if (membership.children().isEmpty()) {
            sendToParent(taken);
        } else {
            stacks.add(taken);
        }
    }

    private void sendToParent(Report.StacksTaken report) {
        member.failures.run(report.job(), () -> member.mesh.send(membership.parent(), ReportCodec.encode(report)));
    }

    private void sendToHead(Wire.Payload payload) {
        member.mesh.send(Trees.HEAD, payload);
    }

    @Override
    public void deliver(int from, Wire.Payload payload) {
        if (payload.hasPiece()) {
            pieces.add(payload.getPiece())
                    .ifPresent(order -> member.failures.run(order.getOrder().getJob(), () -> deliver(from, order)));
            return;
        }
        if (payload.hasDismissed()) {
            onEnd.accept(Optional.empty());
            return;
        }
        if (payload.hasReport()) {
            report(ReportCodec.decode(payload.getReport()));
            return;
        }
        int job = payload.getOrder().getJob();
        OrderCodec.decode(payload.getOrder(), membership.self(), settings -> jobSettings(job, settings))
                .ifPresent(requireNonNull(node));
    }

    /** Runs on a worker of the node, since a job's settings may load jars. */
    private Settings jobSettings(int job, Wire.Settings wire) {
        NodeVariables own =
                NodeVariables.of(membership.settings(), membership.ticket().getNodeVariablesList());
        Map<String, String> environment = own.forThisNode(
                WireValues.map(wire.getEnvironmentList()),
                membership.settings().environment(),
                ThisProcess.hostName(),
                !membership.targetOf(membership.self()).user().isEmpty());
        return WireValues.settings(
                wire, environment, selector, warning -> loop.execute(() -> report(new Report.Warned(job, warning))));
    }

    @Override
    public void onLossReported(int daemon, Problem problem) {
        throw new IllegalStateException("losses are reported to the head");
    }

    @Override
    public void onParentLost() {
        onEnd.accept(Optional.empty());
    }

    @Override
    public void close() {
        member.close();
    }
}
