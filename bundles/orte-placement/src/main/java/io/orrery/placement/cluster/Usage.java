package io.orrery.placement.cluster;

import static java.util.Objects.requireNonNull;

import io.orrery.topo.CpuSet;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What the running jobs hold of each node of a cluster. Not thread-safe. */
public final class Usage {
    private final Map<Integer, Long> units = new HashMap<>();
    private final Map<Integer, Long> memory = new HashMap<>();
    private final Map<Integer, List<CpuSet>> claims = new HashMap<>();

    private final Map<Integer, BitSet> gpus = new HashMap<>();
    private int jobs;

    public boolean isIdle() {
        return jobs == 0;
    }

    public void add(Placement job) {
        jobs++;
        for (Placement.Share share : job.shares()) {
            units.merge(share.node(), share.units(), Long::sum);
            memory.merge(share.node(), share.memory(), Long::sum);
            claims.computeIfAbsent(share.node(), node -> new ArrayList<>()).add(share.cpus());
            if (!share.gpus().isEmpty()) {
                gpus.computeIfAbsent(share.node(), node -> new BitSet()).or(share.gpus());
            }
        }
    }

    public void remove(Placement job) {
        jobs--;
        for (Placement.Share share : job.shares()) {
            units.merge(share.node(), -share.units(), Long::sum);
            memory.merge(share.node(), -share.memory(), Long::sum);
            requireNonNull(claims.get(share.node())).remove(share.cpus());
            if (!share.gpus().isEmpty()) {
                requireNonNull(gpus.get(share.node())).andNot(share.gpus());
            }
        }
    }

    /** Returns the slots in use, times the CPUs that a slot stands for. */
    public long unitsOn(int node) {
        return units.getOrDefault(node, 0L);
    }

    /** Returns the bytes that the jobs have asked for. */
    public long memoryOn(int node) {
        return memory.getOrDefault(node, 0L);
    }

    /** As in {@link Placement.Share}. */
    public BitSet gpusOn(int node) {
        return gpus.containsKey(node) ? (BitSet) gpus.get(node).clone() : new BitSet();
    }

    public CpuSet cpusOn(int node) {
        CpuSet busy = CpuSet.EMPTY;
        for (CpuSet claim : claims.getOrDefault(node, List.of())) {
            busy = claim.isEmpty() ? busy : busy.union(claim);
        }
        return busy;
    }
}
