package io.orrery.link;

import io.orrery.base.Problem;
import io.orrery.grpcomm.Contribution;
import io.orrery.grpcomm.Grpcomm;
import io.orrery.headline.Headline;
import io.orrery.link.collectives.Algorithm;
import io.orrery.link.collectives.Envelope;
import io.orrery.link.collectives.Mesh;
import io.orrery.link.collectives.PeerLinks;
import io.orrery.link.transport.Acceptor;
import io.orrery.link.transport.Credentials;
import io.orrery.link.transport.Link;
import io.orrery.link.tree.Membership;
import io.orrery.link.tree.Trees;
import io.orrery.linux.loop.EventLoop;
import io.orrery.linux.process.ThisProcess;
import io.orrery.mca.Selection;
import io.orrery.mca.Selector;
import io.orrery.plm.DaemonLauncher;
import io.orrery.protocol.Report;
import io.orrery.protocol.wire.Wire;
import io.orrery.support.MemoryBudget;
import io.orrery.support.Problems;
import java.util.List;

/** What every daemon has, the head included: an acceptor, links, a mesh, and perhaps daemons of its own to start. */
final class Member implements AutoCloseable {
    /** What the head and the other daemons do differently. It is called on the loop. */
    interface Role {
        void deliver(int from, Wire.Payload payload);

        /** Passes a report of this daemon's to the head. */
        void report(Report report);

        void onLossReported(int daemon, Problem problem);

        void onParentLost();
    }

    final Mesh<Wire.Payload> mesh;
    final MeshFabric fabric;
    final Neighbours neighbours;
    final JobFailures failures;
    final Starters starters;
    final Credentials credentials;

    private final Role role;
    private final HeldArrays memory;
    private final Introductions introductions;
    private final PeerSockets peerSockets;
    private final Acceptor acceptor;
    /** Only the head's ever changes. */
    private volatile Membership membership;

    private int children;

    /** This blocks, so it runs off the loop. It closes the starters, even if it throws. */
    Member(
            EventLoop loop,
            MemoryBudget budget,
            Membership membership,
            Selector selector,
            Starters starters,
            Role role) {
        this.membership = membership;
        this.starters = starters;
        this.role = role;
        memory = new HeldArrays(budget);
        failures = new JobFailures(loop, role::report);
        var traffic = new Traffic(loop, memory, failures, this::route);
        neighbours = new Neighbours(membership, traffic, this::onBroken);
        introductions = new Introductions(membership, this::adopt);
        Credentials made = null;
        // The mesh only asks where an xcast goes, so it holds no lease that would keep an old version installed.
        try (Selection<Grpcomm> grpcomm = selector.select(Grpcomm.FRAMEWORK, membership.settings())) {
            made = Credentials.of(membership);
            credentials = made;
            peerSockets = new PeerSockets(loop, membership, starters.pauses, credentials, traffic, this::peers);
            mesh = new Mesh<>(
                    membership.self(),
                    membership.firstTree(),
                    grpcomm.winners().stream()
                            .map(lease -> new Algorithm(lease, ThisProcess.hostName(), Problems::log))
                            .toList(),
                    new MeshHost(),
                    peerSockets);
        } catch (RuntimeException e) {
            starters.close(made == null ? () -> {} : made::close);
            throw e;
        }
        fabric = new MeshFabric(loop, mesh, selector, failures);
        acceptor = new Acceptor(loop, starters.ports, membership, credentials, introductions::onHello);
    }

    List<Wire.Address> addresses() {
        return acceptor.addresses();
    }

    /** Call it once all that will dial have. */
    void stopListening() {
        acceptor.close();
    }

    Membership membership() {
        return membership;
    }

    /** Moves on to the version that has these daemons too, and returns it. */
    Membership grow(List<DaemonLauncher.Target> targets) {
        Membership next = membership.with(targets);
        membership = next;
        return next;
    }

    private PeerLinks peers() {
        return mesh.peers();
    }

    private void route(Envelope<Wire.Payload> envelope) {
        mesh.route(envelope);
    }

    private void adopt(int child, Link link) {
        neighbours.attach(child, link);
        starters.onArrived(child);
        if (++children == membership.children().size() && membership.self() != Trees.HEAD) {
            stopListening();
        }
    }

    private void onBroken(int neighbour, String reason) {
        if (neighbour == membership.parent()) {
            mesh.onCutOff(new Problem(Headline.LINK_LOST.with(membership.nameOf(neighbour)), reason, ""));
            role.onParentLost();
        } else {
            starters.explain(
                    neighbour,
                    new Problem(
                            Headline.DAEMON_LOST.with(membership.nameOf(neighbour)),
                            reason,
                            "check that the node is up and can be reached, and that nothing killed the daemon"),
                    problem -> mesh.reportLoss(neighbour, problem));
        }
    }

    /** Closing a link is what tells the daemon at its other end to end. Call it off the loop. */
    @Override
    public void close() {
        starters.close(() -> {
            stopListening();
            introductions.close();
            peerSockets.close();
            neighbours.close();
            credentials.close();
        });
    }

    private final class MeshHost implements Mesh.Host<Wire.Payload> {
        @Override
        public void transmit(int neighbour, Envelope<Wire.Payload> envelope) {
            neighbours.transmit(neighbour, envelope);
        }

        @Override
        public void deliver(int from, Wire.Payload payload) {
            role.deliver(from, payload);
        }

        @Override
        public void onDirect(Envelope.Direct<Wire.Payload> message) {
            fabric.onDirect(message);
        }

        @Override
        public Runnable hold(int job, List<Contribution> contributions) {
            return memory.hold(
                    job,
                    contributions.stream().map(given -> given.bytes().array()).toList());
        }

        @Override
        public void onLossReported(int daemon, Problem problem) {
            starters.explain(daemon, problem, explained -> role.onLossReported(daemon, explained));
        }
    }
}
