package io.orrery.link;

import static java.util.Objects.requireNonNull;

import io.orrery.base.Problem;
import io.orrery.base.ProblemException;
import io.orrery.command.Invocation;
import io.orrery.daemon.DebugLog;
import io.orrery.daemon.NodeFactory;
import io.orrery.daemon.Topologies;
import io.orrery.link.collectives.Mesh;
import io.orrery.link.launch.DaemonFaults;
import io.orrery.link.transport.Dialer;
import io.orrery.link.transport.Link;
import io.orrery.link.tree.Membership;
import io.orrery.linux.Signals;
import io.orrery.linux.SystemError;
import io.orrery.linux.descriptor.Descriptors;
import io.orrery.linux.loop.EventLoop;
import io.orrery.linux.process.ThisProcess;
import io.orrery.mca.Selection;
import io.orrery.mca.Selector;
import io.orrery.mca.Settings;
import io.orrery.plm.DaemonLauncher;
import io.orrery.protocol.NodeFacts;
import io.orrery.protocol.Report;
import io.orrery.protocol.wire.OrderCodec;
import io.orrery.protocol.wire.Wire;
import io.orrery.protocol.wire.WireValues;
import io.orrery.support.MemoryBudget;
import io.orrery.support.NodeVariables;
import io.orrery.support.Problems;
import io.orrery.support.Workers;
import io.orrery.topo.Topology;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import org.jspecify.annotations.Nullable;

/** A daemon other than the head: a node at the end of a link. It lives as long as that link. */
public final class RemoteDaemon implements Member.Role {
    private final Membership membership;
    private final Selector selector;
    private final CompletableFuture<Optional<Problem>> ending = new CompletableFuture<>();
    private final EventLoop loop =
            new EventLoop("orrery-events", bug -> ending.complete(Optional.of(Problems.internal(bug))));

    /** A launch's settings may load jars. All orders go this way, so that they keep their order. */
    private final ExecutorService decoder = Workers.single("orrery-orders");

    private final ReportBatcher reports = new ReportBatcher(loop::after, this::sendToHead);

    private @Nullable Member member;
    private NodeFactory.@Nullable Node node;

    public RemoteDaemon(Membership membership, Selector selector) throws SystemError {
        this.membership = membership;
        this.selector = selector;
    }

    /** @throws ProblemException if it ends for another reason than its parent's closing the link */
    public void serve(NodeFactory nodes, String version, Invocation invocation) throws SystemError {
        Settings settings = membership.settings();
        announce(nodes);
        var faults = new DaemonFaults(settings);
        faults.spinIfAsked(invocation);
        Topology topology = Topologies.load(selector, settings, "");
        List<String> aliases = NodeFacts.here(topology, settings).aliases();
        // The ranks end first, so that they are gone by the time that the parent hears of it.
        try (loop;
                var joined = new Member(loop, membership, selector, this);
                NodeFactory.Node started = nodes.start(
                        loop,
                        new MemoryBudget(Runtime.getRuntime().maxMemory(), ThisProcess.hostName()),
                        settings,
                        topology,
                        joined.fabric,
                        false,
                        reports::send)) {
            member = joined;
            node = started;
            invocation.invoker().onSignal(signal -> {
                // A scheduler sends the user's signals to every process of the job, the ranks included.
                if (Signals.isEnding(signal)) {
                    ending.complete(Optional.of(new Problem(
                            "the daemon on " + ThisProcess.hostName() + " got " + Signals.describe(signal), "", "")));
                }
            });
            loop.execute(() -> {
                faults.failIfAsked(membership.self(), loop);
                joined.mesh.send(
                        Mesh.HEAD,
                        Wire.Payload.newBuilder()
                                .setReady(WireValues.topology(topology).toBuilder()
                                        .addAllAliases(aliases))
                                .build());
                dial(membership.ticket().getIntroducer(), membership.ticket().getIntroducerAddressesList());
            });
            startChildren(joined, version);
            ending.join().ifPresent(problem -> {
                throw new ProblemException(problem);
            });
        } finally {
            decoder.shutdown();
            selector.closeIdle();
        }
    }

    private void announce(NodeFactory nodes) throws SystemError {
        var debug = new DebugLog(membership.settings());
        String name = membership.nameOf(membership.self());
        if (debug.wantsFile()) {
            Descriptors.logTo(nodes.sessionRoot(membership.settings(), false)
                    .resolve("output-orted-" + ThisProcess.id() + "-" + name + ".log"));
        }
        if (debug.tracesDaemons()) {
            debug.log("daemon " + membership.self() + " checking in as pid " + ThisProcess.id() + " on host " + name);
        }
        debug.watch(loop);
    }

    private void startChildren(Member joined, String version) {
        if (membership.toStart().isEmpty()) {
            return;
        }
        try (Selection<DaemonLauncher> launchers = selector.select(DaemonLauncher.FRAMEWORK, membership.settings())) {
            if (launchers.winners().isEmpty()) {
                throw new ProblemException(
                        ThisProcess.hostName() + " cannot start daemons of its own",
                        launchers.declines(),
                        "pass --mca plm_rsh_no_tree_spawn 1");
            }
            joined.startDaemons(membership.toStart(), launchers.winners().get(0).get(), 0, version);
        }
    }

    private void dial(int daemon, List<Wire.Address> addresses) {
        Member joined = requireNonNull(member);
        var unused = new Dialer(
                loop,
                membership,
                daemon,
                addresses,
                link -> {
                    link.handOver(new Link.Owner() {
                        @Override
                        public void onFrame(Link from, Wire.Frame frame) {
                            if (frame.getWelcome().getParentCount() == 0) {
                                joined.neighbours.attach(daemon, link);
                            } else {
                                link.close();
                                dial(membership.parent(), frame.getWelcome().getParentList());
                            }
                        }

                        @Override
                        public void onBroken(Link broken, String reason) {
                            ending.complete(Optional.of(new Problem(
                                    membership.nameOf(daemon) + " did not let the daemon on " + ThisProcess.hostName()
                                            + " in",
                                    reason,
                                    "")));
                        }
                    });
                    link.send(Wire.Frame.newBuilder()
                            .setHello(Wire.Frame.Hello.newBuilder()
                                    .setDaemon(membership.self())
                                    .addAllAddresses(joined.addresses()))
                            .build());
                },
                problem -> ending.complete(Optional.of(problem)));
    }

    private void sendToHead(Wire.Payload payload) {
        requireNonNull(member).mesh.send(Mesh.HEAD, payload);
    }

    @Override
    public void deliver(int from, Wire.Payload payload) {
        int job = payload.getOrder().getJob();
        decoder.execute(() -> {
            try {
                OrderCodec.decode(payload.getOrder(), membership.self(), settings -> jobSettings(job, settings))
                        .ifPresent(
                                order -> loop.execute(() -> requireNonNull(node).obey(order)));
            } catch (RuntimeException e) {
                ending.complete(Optional.of(Problems.of(e)));
            }
        });
    }

    private Settings jobSettings(int job, Wire.Settings wire) {
        NodeVariables own =
                NodeVariables.of(membership.settings(), membership.ticket().getNodeVariablesList());
        Map<String, String> environment = own.forThisNode(
                WireValues.map(wire.getEnvironmentList()),
                membership.settings().environment(),
                ThisProcess.hostName(),
                !membership.targetOf(membership.self()).user().isEmpty());
        return WireValues.settings(
                wire,
                environment,
                selector,
                warning -> loop.execute(() -> reports.send(new Report.Warned(job, warning))));
    }

    @Override
    public void onLossReported(int daemon, Problem problem) {
        throw new IllegalStateException("losses are reported to the head");
    }

    @Override
    public void onParentLost(String reason) {
        ending.complete(Optional.empty());
    }
}
