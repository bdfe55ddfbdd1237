package io.orrery.head.queue;

import io.orrery.api.NodeDetails;
import io.orrery.api.NodeStatus;
import io.orrery.placement.cluster.Cluster;
import io.orrery.placement.cluster.NodeGpus;
import io.orrery.placement.cluster.Usage;
import java.util.Optional;
import java.util.OptionalLong;

/** What one node has, and what the running jobs hold of it. */
record NodeUse(NodeStatus status, State state, OptionalLong memory, long usedMemory, int gpus, int usedGpus)
        implements NodeDetails {
    static NodeUse of(Cluster cluster, int node, State state, Usage usage) {
        long memory = cluster.memory().get(node);
        var gpus = new NodeGpus(cluster.nodes().get(node).topology(), false, usage.gpusOn(node));
        return new NodeUse(
                statusOf(cluster, node, usage),
                state,
                memory == Cluster.UNKNOWN_MEMORY ? OptionalLong.empty() : OptionalLong.of(memory),
                usage.memoryOn(node),
                // A node that has had no daemon is only taken to be like the head's.
                state == State.UNUSED ? 0 : gpus.all.size(),
                gpus.all.size() - gpus.free.size());
    }

    static NodeStatus statusOf(Cluster cluster, int node, Usage usage) {
        int cpusPerSlot = cluster.pool().cpusPerSlot(node);
        return new NodeStatus(
                cluster.nodes().get(node).name(),
                cluster.nodes().get(node).slots(),
                (int) ((usage.unitsOn(node) + cpusPerSlot - 1) / cpusPerSlot),
                Optional.ofNullable(cluster.unavailable().get(node)));
    }
}
