package io.orrery.wireup;

import java.util.List;

/** Which node runs each rank of a job, and which program. Immutable. */
public final class JobMap {
    private final List<String> nodes;
    private final int[] nodeOfRank;
    private final int[] localRank;
    private final int[][] ranksOnNode;
    private final List<Integer> programSizes;
    private final int universeSize;

    /**
     * @param nodes the names of the nodes that have a rank
     * @param nodeOfRank indexes into {@code nodes}
     * @param programSizes how many ranks run each program
     * @param universeSize how many slots the virtual machine has
     */
    public JobMap(List<String> nodes, int[] nodeOfRank, List<Integer> programSizes, int universeSize) {
        this.nodes = List.copyOf(nodes);
        this.nodeOfRank = nodeOfRank.clone();
        this.programSizes = List.copyOf(programSizes);
        this.universeSize = Math.max(universeSize, nodeOfRank.length);
        localRank = new int[nodeOfRank.length];
        int[] counts = new int[nodes.size()];
        for (int rank = 0; rank < nodeOfRank.length; rank++) {
            localRank[rank] = counts[nodeOfRank[rank]]++;
        }
        ranksOnNode = new int[nodes.size()][];
        for (int node = 0; node < counts.length; node++) {
            ranksOnNode[node] = new int[counts[node]];
        }
        for (int rank = 0; rank < nodeOfRank.length; rank++) {
            ranksOnNode[nodeOfRank[rank]][localRank[rank]] = rank;
        }
    }

    public int size() {
        return nodeOfRank.length;
    }

    /** Returns how many ranks could run, and at least the job's size. */
    public int universeSize() {
        return universeSize;
    }

    public List<String> nodes() {
        return nodes;
    }

    public int nodeOf(int rank) {
        return nodeOfRank[rank];
    }

    /** Returns a node's ranks, ascending. */
    public int[] ranksOn(int node) {
        return ranksOnNode[node].clone();
    }

    public int localSize(int node) {
        return ranksOnNode[node].length;
    }

    /** Returns the rank's index among the job's ranks on its node. */
    public int localRank(int rank) {
        return localRank[rank];
    }

    public List<Integer> programSizes() {
        return programSizes;
    }

    /** Returns the index of the program that a rank runs. */
    public int programOf(int rank) {
        int program = 0;
        for (int end = programSizes.get(0); end <= rank; end += programSizes.get(program)) {
            program++;
        }
        return program;
    }
}
