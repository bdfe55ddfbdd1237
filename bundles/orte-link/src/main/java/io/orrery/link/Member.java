package io.orrery.link;

import io.orrery.base.Problem;
import io.orrery.base.ProblemException;
import io.orrery.grpcomm.Contribution;
import io.orrery.grpcomm.Grpcomm;
import io.orrery.headline.Headline;
import io.orrery.link.collectives.Algorithm;
import io.orrery.link.collectives.Envelope;
import io.orrery.link.collectives.Mesh;
import io.orrery.link.launch.DaemonStarter;
import io.orrery.link.launch.GuardedLauncher;
import io.orrery.link.transport.Acceptor;
import io.orrery.link.transport.Credentials;
import io.orrery.link.transport.Link;
import io.orrery.link.transport.Pauses;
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
import io.orrery.support.Timeouts;
import io.orrery.support.Workers;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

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
    final Pauses pauses;
    final Credentials credentials;

    private final EventLoop loop;

    private final Role role;
    private final HeldArrays memory;
    private final Introductions introductions;
    private final List<DaemonStarter> starters = new CopyOnWriteArrayList<>();
    private final Acceptor acceptor;
    /** Only the head's ever changes. */
    private volatile Membership membership;

    private int children;

    /** This blocks, so it runs off the loop. */
    Member(EventLoop loop, MemoryBudget budget, Membership membership, Selector selector, Role role) {
        this.loop = loop;
        this.membership = membership;
        this.role = role;
        memory = new HeldArrays(budget);
        failures = new JobFailures(loop, role::report);
        neighbours = new Neighbours(membership, new Traffic(loop, memory, failures, this::route), this::onBroken);
        introductions = new Introductions(membership, this::adopt);
        // The mesh only asks where an xcast goes, so it holds no lease that would keep an old version installed.
        try (Selection<Grpcomm> grpcomm = selector.select(Grpcomm.FRAMEWORK, membership.settings())) {
            mesh = new Mesh<>(
                    membership.self(),
                    membership.firstTree(),
                    grpcomm.winners().stream()
                            .map(lease -> new Algorithm(lease, ThisProcess.hostName(), Problems::log))
                            .toList(),
                    new MeshHost());
        }
        credentials = Credentials.of(membership);
        try {
            acceptor = new Acceptor(loop, membership, credentials, introductions::onHello);
        } catch (ProblemException e) {
            credentials.close();
            throw e;
        }
        fabric = new MeshFabric(loop, mesh, selector, failures);
        pauses = new Pauses(loop, Timeouts.heartbeat(membership.settings()), System::currentTimeMillis);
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

    /** Starts those of the first daemons that fall to this one. Call it off the loop. */
    void startDaemons(GuardedLauncher launcher, int allocatedNodes, String version) {
        DaemonStarter planned =
                plan(membership.toStart(), acceptor, launcher, allocatedNodes, version, mesh::reportLoss);
        loop.execute(planned::startMore);
    }

    /**
     * Plans the commands that start some daemons. Call it off the loop.
     *
     * @param dialled where they are to dial
     */
    DaemonStarter plan(
            List<Integer> daemons,
            Acceptor dialled,
            GuardedLauncher launcher,
            int allocatedNodes,
            String version,
            BiConsumer<Integer, Problem> onFailure) {
        Wire.Ticket ticket = membership.ticket().toBuilder()
                .setIntroducer(membership.self())
                .clearIntroducerAddresses()
                .addAllIntroducerAddresses(dialled.addresses())
                .build();
        var planned = new DaemonStarter(
                loop, pauses, membership, daemons, launcher, allocatedNodes, ticket, version, onFailure);
        starters.add(planned);
        return planned;
    }

    /**
     * Frees a starter whose daemons have all gone, or have been cut off. Call it on the loop.
     *
     * @param then runs on the loop, once its commands have ended
     */
    void retire(DaemonStarter starter, Runnable then) {
        starter.stop();
        Workers.daemon("orrery-retirer", () -> {
                    try {
                        starter.close();
                    } finally {
                        starters.remove(starter);
                        loop.execute(then);
                    }
                })
                .start();
    }

    private void route(Envelope<Wire.Payload> envelope) {
        mesh.route(envelope);
    }

    private void adopt(int child, Link link) {
        neighbours.attach(child, link);
        onArrived(child);
        if (++children == membership.children().size() && membership.self() != Trees.HEAD) {
            stopListening();
        }
    }

    void onArrived(int daemon) {
        starters.forEach(starter -> starter.onArrived(daemon));
    }

    private void onBroken(int neighbour, String reason) {
        if (neighbour == membership.parent()) {
            mesh.onCutOff(new Problem(Headline.LINK_LOST.with(membership.nameOf(neighbour)), reason, ""));
            role.onParentLost();
        } else {
            explain(
                    neighbour,
                    new Problem(
                            Headline.DAEMON_LOST.with(membership.nameOf(neighbour)),
                            reason,
                            "check that the node is up and can be reached, and that nothing killed the daemon"),
                    problem -> mesh.reportLoss(neighbour, problem));
        }
    }

    private void explain(int daemon, Problem problem, Consumer<Problem> then) {
        starters.stream()
                .filter(starter -> starter.starts(daemon))
                .findFirst()
                .ifPresentOrElse(starter -> starter.explain(daemon, problem, then), () -> then.accept(problem));
    }

    /** Closing a link is what tells the daemon at its other end to end. Call it off the loop. */
    @Override
    public void close() {
        loop.execute(() -> {
            starters.forEach(DaemonStarter::stop);
            stopListening();
            pauses.close();
            introductions.close();
            neighbours.close();
            credentials.close();
        });
        starters.forEach(DaemonStarter::close);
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
            explain(daemon, problem, explained -> role.onLossReported(daemon, explained));
        }
    }
}
