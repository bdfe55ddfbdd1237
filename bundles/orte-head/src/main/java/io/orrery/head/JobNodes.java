package io.orrery.head;

import io.orrery.api.JobSpec;
import io.orrery.head.nodes.Daemons;
import io.orrery.placement.cluster.Placement;
import io.orrery.protocol.Order;
import io.orrery.wireup.JobMap;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** The nodes of a launched job, and how far each has come. Confined to the event loop. */
public final class JobNodes {
    public final JobMap map;

    private final int job;
    private final Daemons daemons;
    private final List<Integer> daemonOfNode;
    private final Map<Integer, Integer> nodeOfDaemon = new HashMap<>();
    private final BitSet unprepared = new BitSet();

    /** Those with ranks, or output to come. */
    private final BitSet running = new BitSet();

    /** Those that still hold something of the job. */
    private final BitSet unfinished = new BitSet();

    public JobNodes(int job, Placement placement, Daemons daemons) {
        this.job = job;

        this.daemons = daemons;
        map = placement.toJobMap();

        daemonOfNode = daemons.of(placement);
        for (int daemon : daemonOfNode) {
            nodeOfDaemon.put(daemon, nodeOfDaemon.size());
        }
        for (BitSet nodes : List.of(unprepared, running, unfinished)) {
            nodes.set(0, daemonOfNode.size());
        }
    }

    public List<Integer> daemons() {
        return daemonOfNode;
    }

    /** Returns -1 if the daemon has no part in the job, or no longer. */
    public int nodeOf(int daemon) {
        int node = nodeOfDaemon.getOrDefault(daemon, -1);
        return node >= 0 && unfinished.get(node) ? node : -1;
    }

    public void broadcast(Order order) {
        if (!unfinished.isEmpty()) {
            daemons.broadcast(daemonOfNode, order);
        }
    }

    public void send(int node, Order order) {
        daemons.send(daemonOfNode.get(node), order);
    }

    /** Returns the running nodes that have a rank, or all of them for {@link JobSpec#ALL_RANKS}. */
    public List<Integer> runningWith(int rank) {
        var nodes = new ArrayList<Integer>();
        for (int node = running.nextSetBit(0); node >= 0; node = running.nextSetBit(node + 1)) {
            if (rank == JobSpec.ALL_RANKS || map.nodeOf(rank) == node) {
                nodes.add(node);
            }
        }
        return nodes;
    }

    /** Returns whether it was the last. */
    public boolean onPrepared(int node) {
        unprepared.clear(node);
        return unprepared.isEmpty();
    }

    public boolean isDrained() {
        return running.isEmpty();
    }

    /** A node keeps its ranks' data until the last rank anywhere is gone, since a peer may still fetch it. */
    public void onDrained(int node) {
        if (running.get(node)) {
            running.clear(node);
            if (running.isEmpty()) {
                broadcast(new Order.Release(job));
            }
        }
    }

    /** Returns whether it was the last. */
    public boolean onFinished(int node) {
        unfinished.clear(node);
        onDrained(node);
        return unfinished.isEmpty();
    }

    public IntStream unprepared() {
        return unprepared.stream();
    }
}
