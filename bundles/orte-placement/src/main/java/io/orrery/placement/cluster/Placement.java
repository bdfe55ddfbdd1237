package io.orrery.placement.cluster;

import io.orrery.api.Plan;
import io.orrery.support.Allotment;
import io.orrery.topo.CpuSet;
import io.orrery.wireup.JobMap;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;

/** A plan, and what it takes of the cluster. */
public final class Placement implements Plan {
    /**
     * What a job holds of one node.
     *
     * @param units slots, times the CPUs that a slot stands for
     * @param room how many ranks the node's free slots and memory held
     * @param memory in bytes
     * @param cpus those that no other job's ranks should be bound to
     * @param gpus the tiles that no other job may have, numbered through the node's GPUs. Most GPUs have one. */
    public record Share(int node, int ranks, long units, int room, long memory, CpuSet cpus, BitSet gpus) {}

    /**
     * What the ranks are given besides their CPUs.
     *
     * @param ofRank empty if none is given anything
     * @param warning about a choice that will be slow
     */
    public record Allotments(List<Allotment> ofRank, Optional<String> warning) {
        public static final Allotments NONE = new Allotments(List.of(), Optional.empty());
    }

    private final List<Node> nodes;
    private final int[] nodeOfRank;
    private final CpuSet[] cpusOfRank;
    private final Allotments allotments;
    private final List<Integer> programSizes;
    private final int[] programEnds;
    private final List<Share> shares;
    private final String policy;

    public Placement(
            List<Node> nodes,
            int[] nodeOfRank,
            CpuSet[] cpusOfRank,
            Allotments allotments,
            List<Integer> programSizes,
            List<Share> shares,
            String policy) {
        this.allotments = allotments;
        this.nodes = nodes;
        this.nodeOfRank = nodeOfRank;
        this.cpusOfRank = cpusOfRank;
        this.programSizes = List.copyOf(programSizes);
        this.shares = List.copyOf(shares);
        this.policy = policy;
        programEnds = new int[programSizes.size()];
        for (int program = 0, end = 0; program < programEnds.length; program++) {
            end += programSizes.get(program);
            programEnds[program] = end;
        }
    }

    @Override
    public List<Node> nodes() {
        return nodes;
    }

    @Override
    public int size() {
        return nodeOfRank.length;
    }

    @Override
    public int nodeOf(int rank) {
        return nodeOfRank[rank];
    }

    @Override
    public int programOf(int rank) {
        return Math.abs(Arrays.binarySearch(programEnds, rank) + 1);
    }

    @Override
    public CpuSet cpusOf(int rank) {
        return cpusOfRank[rank];
    }

    public Allotment allotmentOf(int rank) {
        return allotments.ofRank().isEmpty()
                ? Allotment.NONE
                : allotments.ofRank().get(rank);
    }

    public Optional<String> warning() {
        return allotments.warning();
    }

    @Override
    public List<String> gpusOf(int rank) {
        return allotmentOf(rank).gpus();
    }

    @Override
    public BitSet memoryOf(int rank) {
        return (BitSet) allotmentOf(rank).memory().nodes().clone();
    }

    @Override
    public String policy() {
        return policy;
    }

    public List<Integer> programSizes() {
        return programSizes;
    }

    /** Returns one for each node that has a rank, by ascending node. */
    public List<Share> shares() {
        return shares;
    }

    /** Returns the same plan with smaller shares. A node's GPUs are held as long as any rank there is. */
    public Placement holdingNothingFor(BitSet ranks) {

        int[] kept = new int[nodes.size()];
        CpuSet[] keptCpus = new CpuSet[nodes.size()];
        Arrays.fill(keptCpus, CpuSet.EMPTY);
        for (int rank = 0; rank < size(); rank++) {
            int node = nodeOfRank[rank];

            if (!ranks.get(rank)) {
                kept[node]++;
                keptCpus[node] = keptCpus[node].union(cpusOfRank[rank]);
            }
        }
        var smaller = new ArrayList<Share>();
        for (Share share : shares) {
            int node = share.node();
            smaller.add(
                    kept[node] == share.ranks()
                            ? share
                            : new Share(
                                    node,
                                    kept[node],
                                    share.units() * kept[node] / share.ranks(),
                                    share.room(),
                                    share.memory() / share.ranks() * kept[node],
                                    keptCpus[node],
                                    kept[node] == 0 ? new BitSet() : share.gpus()));
        }
        return new Placement(nodes, nodeOfRank, cpusOfRank, allotments, programSizes, smaller, policy);
    }

    /** Returns the map that the ranks are told of. Its nodes are those of {@link #shares}, in that order. */
    public JobMap toJobMap() {
        return toJobMap(OptionalInt.empty());
    }

    /** @param universeSize in place of the number of slots */
    public JobMap toJobMap(OptionalInt universeSize) {
        var names = new ArrayList<String>();
        int[] position = new int[nodes.size()];
        for (Share share : shares) {
            position[share.node()] = names.size();
            names.add(nodes.get(share.node()).name());
        }
        int[] positionOfRank = new int[size()];
        for (int rank = 0; rank < positionOfRank.length; rank++) {
            positionOfRank[rank] = position[nodeOfRank[rank]];
        }
        long slots = 0;
        for (Node node : nodes) {
            slots += node.slots();
        }
        return new JobMap(
                names, positionOfRank, programSizes, universeSize.orElse((int) Math.min(slots, Integer.MAX_VALUE)));
    }
}
