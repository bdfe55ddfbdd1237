package io.orrery.placement.devices;

import io.orrery.api.Plan;
import io.orrery.base.ProblemException;
import io.orrery.headline.Headline;
import io.orrery.placement.policy.MemoryBinding;
import io.orrery.support.MemoryPolicy;
import io.orrery.support.Ranges;
import io.orrery.topo.CpuSet;
import io.orrery.topo.Topology;
import java.util.BitSet;
import java.util.Comparator;
import java.util.Map;

/** Chooses the NUMA nodes from which a rank takes its memory. */
final class MemoryChoice {
    private MemoryChoice() {}

    /** @throws ProblemException naming a NUMA node that the machine lacks */
    static MemoryPolicy of(MemoryBinding wanted, Plan.Node node, int localRank, CpuSet cpus) {
        if (wanted.mode() == MemoryPolicy.Mode.INHERITED || wanted.mode() == MemoryPolicy.Mode.FIRST_TOUCH) {
            return new MemoryPolicy(wanted.mode(), new BitSet());
        }
        var usable = new BitSet();
        node.topology().memoryNodes().keySet().forEach(usable::set);
        if (usable.isEmpty()) {
            throw new ProblemException(
                    Headline.CANNOT_BIND.with("memory by " + wanted + " on " + node.name()),
                    "Orrery can see no NUMA node there",
                    "orrery info --select topo shows whether hwloc is in use");
        }
        BitSet nodes = !wanted.items().isEmpty()
                ? (BitSet) wanted.items().get(localRank % wanted.items().size()).clone()
                : beside(
                        node.topology(),
                        wanted.mode() == MemoryPolicy.Mode.INTERLEAVED
                                ? node.topology().all()
                                : cpus);
        var missing = (BitSet) nodes.clone();
        missing.andNot(usable);
        if (!missing.isEmpty()) {
            throw new ProblemException(
                    Headline.CANNOT_USE.with(
                            "NUMA node " + Ranges.format(missing) + " of " + wanted + " on " + node.name()),
                    "only " + Ranges.format(usable) + " may be used there",
                    "name those by the operating system's numbers, as numactl -H shows them");
        }
        if (nodes.isEmpty()) {
            // The rank is unbound, or its own memory may not be used.
            return wanted.mode() == MemoryPolicy.Mode.INTERLEAVED
                    ? new MemoryPolicy(wanted.mode(), usable)
                    : new MemoryPolicy(MemoryPolicy.Mode.FIRST_TOUCH, nodes);
        }
        if (wanted.mode() == MemoryPolicy.Mode.PREFERRED) {
            nodes.clear(nodes.nextSetBit(0) + 1, nodes.length());
        }
        return new MemoryPolicy(wanted.mode(), nodes);
    }

    /** Returns the ordinary memory of each CPU. High-bandwidth and GPU memory have higher numbers, or are near more CPUs. */
    private static BitSet beside(Topology machine, CpuSet cpus) {
        var nodes = new BitSet();
        CpuSet left = cpus;
        for (Map.Entry<Integer, CpuSet> node : machine.memoryNodes().entrySet().stream()
                .sorted(Comparator.comparingInt(entry -> entry.getValue().size()))
                .toList()) {
            nodes.set(node.getKey(), node.getValue().intersects(left));
            left = left.minus(node.getValue());
        }
        return nodes;
    }
}
