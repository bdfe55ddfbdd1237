package io.orrery.placement.devices;

import io.orrery.placement.cluster.Layout;
import io.orrery.placement.cluster.Placement;
import io.orrery.placement.map.Ledger;
import io.orrery.placement.policy.Policy;
import io.orrery.support.Allotment;
import io.orrery.topo.CpuSet;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * The last step of placing, for ranks that know their nodes: GPUs, memory, network cards, and the CPUs where those follow from the local rank. Each kind of node is
 * worked out once.
 */
public final class ResourcePlacer {
    /** All that decides what a node gives. */
    private record Situation(
            Layout layout, int cost, int ranks, CpuSet busyCpus, BitSet busyGpus, List<CpuSet> mapped) {}

    private final NodeShare[] shareOfNode;
    private final Allotment[] allotments;
    private Optional<String> warning = Optional.empty();

    /** @param cpusOfRank filled in here, unless a mapping has */
    public ResourcePlacer(Ledger ledger, Policy policy, int[] nodeOfRank, CpuSet[] cpusOfRank, boolean isMapped) {
        int nodes = ledger.cluster.nodes().size();
        var mapped = new HashMap<Integer, List<CpuSet>>();
        for (int rank = 0; isMapped && rank < nodeOfRank.length; rank++) {
            mapped.computeIfAbsent(nodeOfRank[rank], first -> new ArrayList<>()).add(cpusOfRank[rank]);
        }
        shareOfNode = new NodeShare[nodes];
        var known = new HashMap<Situation, NodeShare>();
        IntStream.range(0, nodes)
                .filter(node -> ledger.ranksOn(node) > 0)
                .forEach(node -> shareOfNode[node] = known.computeIfAbsent(
                        new Situation(
                                ledger.layout(node),
                                ledger.cost(node),
                                ledger.ranksOn(node),
                                ledger.busyCpus(node),
                                ledger.busyGpus(node),
                                mapped.getOrDefault(node, List.of())),
                        situation -> NodeShare.of(ledger, policy, node, situation.mapped())));
        allotments = new Allotment[nodeOfRank.length];
        int[] seen = new int[nodes];
        for (int rank = 0; rank < nodeOfRank.length; rank++) {
            NodeShare share = shareOfNode[nodeOfRank[rank]];
            int localRank = seen[nodeOfRank[rank]]++;
            cpusOfRank[rank] = share.cpus().get(localRank);
            allotments[rank] = share.allotments().get(localRank);
            if (localRank == share.farRank() && warning.isEmpty()) {
                warning = Optional.of(
                        "rank " + rank + " on " + ledger.node(nodeOfRank[rank]).name() + " is bound to the CPUs "
                                + cpusOfRank[rank] + ", far from its GPU (" + String.join(",", allotments[rank].gpus())
                                + "), so transfers will be slow; with only --gpus-per-rank or --ranks-per-gpu, CPUs follow GPUs");
            }
        }
    }

    public Placement.Allotments allotments() {
        return new Placement.Allotments(Arrays.asList(allotments), warning);
    }

    public CpuSet claimedCpus(int node) {
        return shareOfNode[node].claimedCpus();
    }

    public BitSet claimedGpus(int node) {
        return shareOfNode[node].claimedGpus();
    }
}
