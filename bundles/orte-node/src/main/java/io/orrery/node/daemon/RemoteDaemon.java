package io.orrery.node.daemon;

import io.orrery.base.Problem;
import io.orrery.base.ProblemException;
import io.orrery.command.Invocation;
import io.orrery.daemon.DebugLog;
import io.orrery.daemon.Network;
import io.orrery.daemon.NodeFactory;
import io.orrery.daemon.Topologies;
import io.orrery.headline.Headline;
import io.orrery.linux.Signals;
import io.orrery.linux.SystemError;
import io.orrery.linux.descriptor.Descriptors;
import io.orrery.linux.loop.EventLoop;
import io.orrery.linux.process.ThisProcess;
import io.orrery.mca.Selector;
import io.orrery.mca.Settings;
import io.orrery.protocol.NodeFacts;
import io.orrery.support.Checkpoints;
import io.orrery.support.MemoryBudget;
import io.orrery.support.Problems;
import io.orrery.support.TextFile;
import io.orrery.topo.Topology;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** A daemon other than the head: a node at the end of a link. It lives as long as that link. */
final class RemoteDaemon {
    private final Network.Ticket ticket;
    private final Selector selector;
    private final NodeFactory nodes;
    private final Settings settings;
    private final CompletableFuture<Optional<Problem>> ending = new CompletableFuture<>();

    RemoteDaemon(Network.Ticket ticket, Selector selector, NodeFactory nodes) {
        this.ticket = ticket;
        this.selector = selector;
        this.nodes = nodes;
        settings = ticket.settings();
    }

    /** @throws ProblemException if it ends for another reason than its parent's closing the link */
    void serve(Invocation invocation) throws SystemError {
        DebugLog debug = announce();
        var faults = new DaemonFaults(settings);
        faults.spinIfAsked(invocation);
        var memory = new MemoryBudget(Runtime.getRuntime().maxMemory(), ThisProcess.hostName());
        // The uplink opens first, since it starts the daemons below this one.
        try (var loop = new EventLoop("orrery-events", bug -> end(Problems.internal(bug)));
                Network.Uplink uplink = ticket.open(loop, memory, ending::complete)) {
            debug.watch(loop);
            runNode(invocation, loop, memory, uplink, faults);
        }
    }

    /** The ranks end before the uplink does, so that they are gone by the time that the parent hears of it. */
    private void runNode(
            Invocation invocation, EventLoop loop, MemoryBudget memory, Network.Uplink uplink, DaemonFaults faults)
            throws SystemError {
        Topology topology = Topologies.load(selector, settings, "");
        NodeFacts facts = NodeFacts.here(topology, settings);
        try (NodeFactory.Node node =
                nodes.start(loop, memory, settings, topology, uplink.fabric(), false, uplink::report)) {
            invocation.invoker().onSignal(signal -> node.passOn(signal, () -> onOwnSignal(signal)));
            if (Checkpoints.isUnderSlurm(settings.environment())) {
                for (String name : TextFile.words(Signals.OF_SCHEDULERS)) {
                    invocation.invoker().catchSignal(Signals.parse(name));
                }
            }
            loop.execute(() -> faults.failIfAsked(ticket.daemon(), loop));
            uplink.join(facts, node::obey);
            ending.join().ifPresent(problem -> {
                throw new ProblemException(problem);
            });
            node.awaitCheckpoints();
        }
    }

    private DebugLog announce() throws SystemError {
        var debug = new DebugLog(settings);
        if (debug.wantsFile()) {
            Descriptors.logTo(nodes.sessionRoot(settings, false)
                    .resolve("output-orted-" + ThisProcess.id() + "-" + ticket.host() + ".log"));
        }
        if (debug.tracesDaemons()) {
            debug.log("daemon " + ticket.daemon() + " checking in as pid " + ThisProcess.id() + " on host "
                    + ticket.host());
        }
        return debug;
    }

    private void onOwnSignal(int signal) {
        if (Signals.isEnding(signal)) {
            end(new Problem(Headline.DAEMON_SIGNALLED.with(ThisProcess.hostName(), Signals.describe(signal)), "", ""));
        }
    }

    private void end(Problem problem) {
        ending.complete(Optional.of(problem));
    }
}
