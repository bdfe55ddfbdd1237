package io.orrery.link;

import io.orrery.base.Problem;
import io.orrery.daemon.Network;
import io.orrery.link.launch.DaemonStarter;
import io.orrery.link.launch.GuardedLauncher;
import io.orrery.link.transport.Acceptor;
import io.orrery.link.transport.Link;
import io.orrery.link.transport.Ports;
import io.orrery.link.tree.Membership;
import io.orrery.linux.loop.EventLoop;
import io.orrery.plm.DaemonLauncher;
import io.orrery.protocol.NodeFacts;
import io.orrery.protocol.wire.Wire;
import java.util.BitSet;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * The daemons of one add. The head starts them all, and listens for them on a port of their own until they have reported. If one
 * fails before that, all are ended. Confined to the event loop, but for its constructor.
 */
final class Newcomers {
    private final Member member;
    private final Network.Listener listener;
    private final List<Integer> daemons;
    private final Acceptor acceptor;
    private final DaemonStarter starter;
    private final BitSet unlinked = new BitSet();
    private final BitSet living = new BitSet();
    private final SortedMap<Integer, NodeFacts> reported = new TreeMap<>();
    private boolean arriving = true;

    /** This blocks. Their numbers are used up even if it throws. */
    Newcomers(
            EventLoop loop,
            Member member,
            List<DaemonLauncher.Target> targets,
            GuardedLauncher launcher,
            int allocatedNodes,
            Network.Listener listener) {
        this.member = member;
        this.listener = listener;
        Membership membership = member.grow(targets);
        int end = membership.tree().size();
        daemons = IntStream.range(end - targets.size(), end).boxed().toList();
        acceptor = new Acceptor(loop, Ports.open(membership.settings()), membership, member.credentials, this::onHello);
        try {
            starter = member.starters.plan(
                    membership,
                    daemons,
                    acceptor.addresses(),
                    launcher,
                    allocatedNodes,
                    (daemon, problem) -> fail(problem));
        } catch (RuntimeException e) {
            loop.execute(acceptor::close);
            throw e;
        }
    }

    List<Integer> daemons() {
        return daemons;
    }

    void start() {
        daemons.forEach(unlinked::set);
        starter.startMore();
    }

    private void onHello(Link link, Wire.Hello hello) {
        int daemon = hello.getDaemon();
        if (daemon < 0 || !unlinked.get(daemon)) {
            link.close();
            return;
        }
        unlinked.clear(daemon);
        link.send(Introductions.welcome(List.of()));
        member.neighbours.attach(daemon, link);
        starter.onArrived(daemon);
    }

    void onReady(int daemon, NodeFacts facts) {
        reported.put(daemon, facts);
        if (arriving && reported.size() == daemons.size()) {
            stopListening();
            daemons.forEach(living::set);
            daemons.forEach(member.mesh::admit);
            List<NodeFacts> nodes = List.copyOf(reported.values());
            reported.clear();
            listener.onAdded(daemons.get(0), nodes);
        }
    }

    /** Returns whether the daemon had been added, so that others must hear of its loss. */
    boolean onLost(int daemon, Problem problem) {
        if (!living.get(daemon)) {
            fail(problem);
            return false;
        }
        living.clear(daemon);
        if (living.isEmpty()) {
            member.starters.retire(starter, () -> {});
        }
        return true;
    }

    private void fail(Problem problem) {
        if (arriving) {
            stopListening();
            daemons.forEach(member.neighbours::detach);
            member.starters.retire(starter, () -> listener.onAddFailed(problem));
        }
    }

    /** Returns whether nothing more will come of them. */
    boolean haveGone() {
        return !arriving && living.isEmpty();
    }

    void stopListening() {
        arriving = false;
        unlinked.clear();
        acceptor.close();
    }
}
