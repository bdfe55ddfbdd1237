package io.orrery.link.collectives;

import io.orrery.base.Problem;
import io.orrery.base.ProblemException;
import io.orrery.grpcomm.RoutingTree;
import io.orrery.link.tree.Trees;
import java.util.BitSet;
import java.util.List;

/**
 * One daemon's part in the tree, without I/O: it routes, relays xcasts, and spreads the news of a loss. Links must
 * keep their order. All xcasts pass through the head, so every daemon sees them in the same order.
 */
public final class Mesh<P> {
    /** What the mesh does to the world. */
    public interface Host<P> extends Collectives.Memory {
        void transmit(int neighbour, Envelope<P> envelope);

        void deliver(int from, P payload);

        void onDirect(Envelope.Direct<P> message);

        /** Runs at the head, which decides when to {@linkplain #announceLoss announce} it. */
        void onLossReported(int daemon, Problem problem);
    }

    private final int self;
    private final RoutingTree firstTree;
    private final List<Integer> xcastTargets;
    private final Host<P> host;
    private final PeerLinks peers;
    private final Collectives collectives;
    private final BitSet lost = new BitSet();

    /** At the head, the daemons that have joined later and are not lost. It relays xcasts to them itself. */
    private final BitSet joined = new BitSet();

    /**
     * @param firstTree any daemon beyond it is a child of the head
     * @throws ProblemException if none of the components has an xcast, or one fails when it is asked
     */
    public Mesh(int self, RoutingTree firstTree, List<Algorithm> components, Host<P> host, PeerLinks.Sockets sockets) {
        this.self = self;
        this.firstTree = firstTree;
        this.host = host;
        xcastTargets = self < firstTree.size() ? xcastTargets(components, firstTree, self) : List.of();
        peers = new PeerLinks(sockets, host, this::sendStep);
        collectives = new Collectives(self, firstTree, host, this::sendStep, peers);
    }

    private static List<Integer> xcastTargets(List<Algorithm> components, RoutingTree tree, int self) {
        return components.stream()
                .flatMap(component -> component.xcastTargets(tree, self).stream())
                .findFirst()
                .orElseThrow(() -> new ProblemException(
                        "cannot launch on several nodes",
                        "none of the selected grpcomm components has an xcast",
                        "add direct to --mca grpcomm; to gather by another, lower grpcomm_direct_priority"));
    }

    /** Call it at the head. From now on this daemon, which is beyond the first tree, gets each xcast. */
    public void admit(int daemon) {
        joined.set(daemon);
    }

    @SuppressWarnings("unchecked") // A step holds no payload.
    private void sendStep(int to, Envelope.Gather<?> step) {
        route(new Envelope<>(self, to, false, (Envelope.Gather<P>) step));
    }

    public Collectives collectives() {
        return collectives;
    }

    public PeerLinks peers() {
        return peers;
    }

    public void send(int to, P payload) {
        route(new Envelope<>(self, to, false, new Envelope.Payload<>(payload)));
    }

    public void sendDirect(int to, Envelope.Direct<P> message) {
        route(new Envelope<>(self, to, false, message));
    }

    /** Delivers to every daemon, this one included. */
    public void xcast(P payload) {
        route(new Envelope<>(self, Trees.HEAD, true, new Envelope.Payload<>(payload)));
    }

    /** Tells the head that a daemon is gone or cannot start. */
    public void reportLoss(int daemon, Problem problem) {
        route(new Envelope<>(self, Trees.HEAD, false, new Envelope.Lost<>(daemon, problem)));
    }

    /** Tells all daemons, so that their collectives with the lost ones fail. */
    public void announceLoss(int daemon, Problem problem) {
        route(new Envelope<>(self, Trees.HEAD, true, new Envelope.Lost<>(daemon, problem)));
    }

    /** The link to the parent is gone, and with it everyone. */
    public void onCutOff(Problem problem) {
        lost.set(0, Trees.reaching(firstTree, self).size());
        collectives.onLost(lost, problem);
    }

    /** Takes an envelope from a neighbour or a peer, or one of this daemon's own. */
    public void route(Envelope<P> envelope) {
        if (lost.get(envelope.to())) {
            return;
        }
        if (envelope.to() != self) {
            RoutingTree tree = Trees.reaching(firstTree, Math.max(self, envelope.to()));
            host.transmit(Trees.nextHop(tree, self, envelope.to()), envelope);
            return;
        }
        if (envelope.xcast()) {
            relay(envelope);
        }
        if (envelope.body() instanceof Envelope.Payload<P> payload) {
            host.deliver(envelope.from(), payload.payload());
        } else if (envelope.body() instanceof Envelope.Gather<P> step) {
            collectives.onMessage(envelope.from(), step);
        } else if (envelope.body() instanceof Envelope.Direct<P> direct) {
            host.onDirect(direct);
        } else if (envelope.body() instanceof Envelope.Lost<P> loss && envelope.xcast()) {
            lost.or(subtree(loss.daemon()));
            joined.andNot(lost);
            collectives.onLost(lost, loss.problem());
        } else if (envelope.body() instanceof Envelope.Lost<P> loss) {
            host.onLossReported(loss.daemon(), loss.problem());
        }
    }

    private void relay(Envelope<P> xcast) {
        for (int target : xcastTargets) {
            route(new Envelope<>(xcast.from(), target, true, xcast.body()));
        }
        for (int target = joined.nextSetBit(0); target >= 0; target = joined.nextSetBit(target + 1)) {
            route(new Envelope<>(xcast.from(), target, true, xcast.body()));
        }
    }

    /** Returns a daemon and all that reach the head through it. */
    public BitSet subtree(int daemon) {
        return Trees.subtree(Trees.reaching(firstTree, daemon), daemon);
    }
}
