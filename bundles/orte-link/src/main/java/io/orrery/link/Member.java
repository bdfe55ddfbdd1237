package io.orrery.link;

import io.orrery.base.Problem;
import io.orrery.grpcomm.Grpcomm;
import io.orrery.link.collectives.Envelope;
import io.orrery.link.collectives.Mesh;
import io.orrery.link.launch.DaemonStarter;
import io.orrery.link.transport.Acceptor;
import io.orrery.link.transport.Link;
import io.orrery.link.tree.Membership;
import io.orrery.linux.loop.EventLoop;
import io.orrery.mca.Lease;
import io.orrery.mca.Selection;
import io.orrery.mca.Selector;
import io.orrery.plm.DaemonLauncher;
import io.orrery.protocol.wire.Wire;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/** What every daemon has, the head included: a door, links, a mesh, and perhaps daemons of its own to start. */
final class Member implements AutoCloseable {
    /** What the head and the other daemons do differently. It is called on the loop. */
    interface Role {
        void deliver(int from, Wire.Payload payload);

        void onLossReported(int daemon, Problem problem);

        void onParentLost(String reason);
    }

    final Mesh<Wire.Payload> mesh;
    final MeshFabric fabric;
    final Neighbours neighbours;

    private final EventLoop loop;
    private final Membership membership;
    private final Role role;

    private final Introductions introductions;
    private final List<DaemonStarter> starters = new CopyOnWriteArrayList<>();
    private volatile Acceptor door;
    private int children;

    /** This blocks, so it runs off the loop. */
    Member(EventLoop loop, Membership membership, Selector selector, Role role) {
        this.loop = loop;
        this.membership = membership;
        this.role = role;
        neighbours = new Neighbours(loop, membership, this::route, this::onBroken);
        introductions = new Introductions(membership, this::adopt);
        // The mesh only asks where an xcast goes, so it holds no lease that would keep an old version installed.
        try (Selection<Grpcomm> grpcomm = selector.select(Grpcomm.FRAMEWORK, membership.settings())) {
            mesh = new Mesh<>(
                    membership.self(),
                    membership.tree(),
                    grpcomm.winners().stream().map(Lease::get).toList(),
                    new MeshHost());
        }
        door = new Acceptor(loop, membership, introductions::onHello);
        fabric = new MeshFabric(loop, mesh, selector);
    }

    List<Wire.Address> addresses() {
        return door.addresses();
    }

    /** All that will dial have. */
    void closeDoor() {
        door.close();
    }

    /** Starts daemons that fall to this one. Call it off the loop. */
    void startDaemons(List<Integer> daemons, DaemonLauncher launcher, int allocatedNodes, String version) {
        if (!starters.isEmpty()) {
            door = new Acceptor(loop, membership, introductions::onHello);
        }
        Wire.Ticket ticket = membership.ticket().toBuilder()
                .setIntroducer(membership.self())
                .clearIntroducerAddresses()
                .addAllIntroducerAddresses(door.addresses())
                .build();
        var planned = new DaemonStarter(
                loop, membership, daemons, launcher, allocatedNodes, ticket, version, mesh::reportLoss);
        starters.add(planned);
        loop.execute(planned::startMore);
    }

    private void route(Envelope<Wire.Payload> envelope) {
        mesh.route(envelope);
    }

    private void adopt(int child, Link link) {
        neighbours.attach(child, link);
        onArrived(child);
        if (++children == membership.children().size() && membership.self() != Mesh.HEAD) {
            door.close();
        }
    }

    void onArrived(int daemon) {
        starters.forEach(starter -> starter.onArrived(daemon));
    }

    private void onBroken(int neighbour, String reason) {
        if (neighbour == membership.parent()) {
            mesh.onCutOff(new Problem("lost the link to " + membership.nameOf(neighbour), reason, ""));
            role.onParentLost(reason);
        } else {
            explain(
                    neighbour,
                    new Problem(
                            "lost the daemon on " + membership.nameOf(neighbour),
                            reason,
                            "check that the node is up and can be reached, and that nothing killed the daemon"),
                    problem -> mesh.reportLoss(neighbour, problem));
        }
    }

    private void explain(int daemon, Problem problem, Consumer<Problem> then) {
        if (starters.isEmpty()) {
            then.accept(problem);
        } else {
            starters.get(daemon < membership.firstSpare() ? 0 : starters.size() - 1)
                    .explain(daemon, problem, then);
        }
    }

    /** Closing a link is what tells the daemon at its other end to end. Call it off the loop. */
    @Override
    public void close() {
        loop.execute(() -> {
            starters.forEach(DaemonStarter::stop);
            door.close();
            introductions.close();
            neighbours.close();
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
            if (payload.hasDirect()) {
                fabric.onDirect(payload.getDirect());
            } else {
                role.deliver(from, payload);
            }
        }

        @Override
        public void onLossReported(int daemon, Problem problem) {
            explain(daemon, problem, explained -> role.onLossReported(daemon, explained));
        }
    }
}
