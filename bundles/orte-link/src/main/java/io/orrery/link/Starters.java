package io.orrery.link;

import io.orrery.base.Problem;
import io.orrery.link.launch.DaemonStarter;
import io.orrery.link.launch.GuardedLauncher;
import io.orrery.link.transport.Pauses;
import io.orrery.link.transport.Ports;
import io.orrery.link.tree.Membership;
import io.orrery.linux.loop.EventLoop;
import io.orrery.protocol.wire.Wire;
import io.orrery.support.Timeouts;
import io.orrery.support.Workers;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/**
 * What a daemon needs to start others: the ports that they dial, and one starter for the first tree and one for each add. It needs neither
 * TLS nor a mesh, so a daemon's children can be on their way while it makes those.
 */
final class Starters {
    /** Where the daemons of the first tree dial. */
    final Ports ports;

    final Pauses pauses;

    private final EventLoop loop;
    private final Membership first;
    private final String version;
    private final List<DaemonStarter> starters = new CopyOnWriteArrayList<>();

    /** This blocks, so it runs off the loop. */
    Starters(EventLoop loop, Membership first, String version) {
        this.loop = loop;
        this.first = first;
        this.version = version;
        ports = first.children().isEmpty() ? Ports.none() : Ports.open(first.settings());
        pauses = new Pauses(loop, Timeouts.heartbeat(first.settings()), System::currentTimeMillis);
    }

    /** Starts those of the first daemons that fall to this one. Call it off the loop. */
    void startFirst(GuardedLauncher launcher, int allocatedNodes, BiConsumer<Integer, Problem> onFailure) {
        DaemonStarter planned = plan(first, first.toStart(), ports.addresses(), launcher, allocatedNodes, onFailure);
        loop.execute(planned::startMore);
    }

    /**
     * Plans the commands that start some daemons. Call it off the loop.
     *
     * @param dialled where they are to dial
     */
    DaemonStarter plan(
            Membership membership,
            List<Integer> daemons,
            List<Wire.Address> dialled,
            GuardedLauncher launcher,
            int allocatedNodes,
            BiConsumer<Integer, Problem> onFailure) {
        Wire.Ticket ticket = membership.ticket().toBuilder()
                .setIntroducer(membership.self())
                .clearIntroducerAddresses()
                .addAllIntroducerAddresses(dialled)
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

    void onArrived(int daemon) {
        starters.forEach(starter -> starter.onArrived(daemon));
    }

    /** Adds what the command that started a lost daemon has to say. */
    void explain(int daemon, Problem problem, Consumer<Problem> then) {
        starters.stream()
                .filter(starter -> starter.starts(daemon))
                .findFirst()
                .ifPresentOrElse(starter -> starter.explain(daemon, problem, then), () -> then.accept(problem));
    }

    /**
     * Starts no more, and waits a bounded time for the commands. Call it off the loop.
     *
     * @param closeLinks runs on the loop in between
     */
    void close(Runnable closeLinks) {
        loop.execute(() -> {
            starters.forEach(DaemonStarter::stop);
            ports.close();
            pauses.close();
            closeLinks.run();
        });
        starters.forEach(DaemonStarter::close);
    }
}
