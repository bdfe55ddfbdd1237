package io.orrery.head;

import static java.util.Objects.requireNonNull;

import io.orrery.daemon.Fabric;
import io.orrery.daemon.Network;
import io.orrery.daemon.NodeFactory;
import io.orrery.daemon.Order;
import io.orrery.linux.EventLoop;
import io.orrery.mca.Settings;
import io.orrery.placement.Cluster;
import io.orrery.placement.Host;
import io.orrery.placement.HostPool;
import io.orrery.placement.Placement;
import io.orrery.plm.DaemonLauncher;
import io.orrery.topo.Topology;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The nodes of a virtual machine as the head reaches them: its own by a call, the others over the network. */
final class Daemons implements AutoCloseable {
    static final int HEAD = 0;
    private static final int NONE = -1;

    private final HostPool pool;
    private final Topology localTopology;
    private final int[] daemonOfNode;
    private final NodeFactory.Node localNode;
    private final Network.@Nullable Daemons remote;

    /** @param wanted the nodes of the pool that get a daemon */
    Daemons(
            EventLoop loop,
            HostPool pool,
            BitSet wanted,
            Topology localTopology,
            Settings settings,
            Head.Services services,
            Network.Listener listener) {
        this.pool = pool;
        this.localTopology = localTopology;
        daemonOfNode = new int[pool.hosts().size()];
        var targets = new ArrayList<DaemonLauncher.Target>();
        for (int node = 0; node < daemonOfNode.length; node++) {
            Host host = pool.hosts().get(node);
            if (wanted.get(node) && !host.local()) {
                targets.add(new DaemonLauncher.Target(host.name(), host.user()));
            }
            daemonOfNode[node] = host.local() ? HEAD : wanted.get(node) ? targets.size() : NONE;
        }
        remote = targets.isEmpty()
                ? null
                : services.network()
                        .start(loop, settings, targets, pool.isManaged() ? daemonOfNode.length : 0, listener);
        try {
            localNode = services.nodes()
                    .start(
                            loop,
                            settings,
                            localTopology,
                            remote == null ? Fabric.ALONE : remote.fabric(),
                            report -> loop.execute(() -> listener.onReport(HEAD, report)));
        } catch (RuntimeException e) {
            closeRemote();
            throw e;
        }
    }

    boolean isLocalOnly() {
        return remote == null;
    }

    /** @param reported the topologies of the other daemons. A node without one gets no rank, so any will do. */
    Cluster cluster(List<Topology> reported, Settings settings) {
        return Cluster.of(
                pool,
                node -> daemonOfNode[node] > HEAD ? reported.get(daemonOfNode[node] - 1) : localTopology,
                settings);
    }

    /** Returns the daemon of each node that a placement uses. */
    List<Integer> of(Placement placement) {
        var daemons = new ArrayList<Integer>();
        for (Placement.Share share : placement.shares()) {
            daemons.add(daemonOfNode[share.node()]);
        }
        return daemons;
    }

    Map<String, String> rankVariables() {
        return remote == null ? Map.of() : remote.rankVariables();
    }

    /** Sends an order to all of a job's daemons. */
    void broadcast(List<Integer> daemons, Order order) {
        int local = daemons.indexOf(HEAD);
        if (remote != null && daemons.size() > (local < 0 ? 0 : 1)) {
            remote.xcast(order);
        }
        if (local >= 0) {
            localNode.obey(
                    order instanceof Order.Prepare prepare
                            ? new Order.Prepare(order.job(), prepare.launch().onNode(local))
                            : order);
        }
    }

    void send(int daemon, Order order) {
        if (daemon == HEAD) {
            localNode.obey(order);
        } else {
            requireNonNull(remote).send(daemon, order);
        }
    }

    @Override
    public void close() {
        localNode.close();
        closeRemote();
    }

    private void closeRemote() {
        if (remote != null) {
            remote.close();
        }
    }
}
