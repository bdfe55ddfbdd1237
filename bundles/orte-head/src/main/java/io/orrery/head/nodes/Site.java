package io.orrery.head.nodes;

import io.orrery.mca.Settings;
import io.orrery.placement.cluster.Cluster;
import io.orrery.placement.hosts.HostPool;
import io.orrery.topo.Topology;
import java.util.List;

/**
 * Where a virtual machine is to run, as far as that is known before any daemon has reported.
 *
 * @param topology this machine's
 * @param localAliases the names in the host lists that stand for this machine, if those are to be shown
 */
public record Site(HostPool pool, Topology topology, List<String> localAliases, Settings settings) {
    /** Returns the nodes, all with this machine's CPUs and GPUs. None has told its memory. */
    public Cluster assumedCluster() {
        return Cluster.of(pool, node -> topology, settings);
    }

    /** The same, but this machine has told its memory, in bytes. */
    public Cluster assumedCluster(long ownMemory) {
        return assumedCluster()
                .withMemory(node -> pool.hosts().get(node).local() ? ownMemory : Cluster.UNKNOWN_MEMORY, settings);
    }
}
