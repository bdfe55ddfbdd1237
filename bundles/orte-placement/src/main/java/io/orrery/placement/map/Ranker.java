package io.orrery.placement.map;

import io.orrery.placement.cluster.Layout;
import io.orrery.placement.policy.Ranking;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.function.IntUnaryOperator;

/** Numbers the processes of one program. */
public final class Ranker {
    private Ranker() {}

    /**
     * Returns the processes in the order of their ranks.
     *
     * @param nodes of each process, in the order of mapping
     * @param homeCpu of each process
     */
    public static int[] order(Ranking ranking, int[] nodes, IntUnaryOperator homeCpu, Ledger ledger) {
        int[] order = new int[nodes.length];
        Arrays.setAll(order, process -> process);
        if (ranking.kind() == Ranking.Kind.DEFAULT || (ranking.kind() == Ranking.Kind.SLOT && comeNodeByNode(nodes))) {
            return order;
        }
        // Nodes count in the order of their first process.
        int[] position = new int[nodes.length];
        int[] object = new int[nodes.length];
        int[] turn = new int[nodes.length];
        var seen = new HashMap<Integer, NodeTurns>();
        NodeTurns node = null;
        for (int process = 0; process < nodes.length; process++) {
            if (node == null || nodes[process] != nodes[process - 1]) {
                node = seen.computeIfAbsent(
                        nodes[process],
                        index -> new NodeTurns(seen.size(), ledger.tier(index, ranking.level(), "--rank-by")));
            }
            position[process] = node.position;
            object[process] = node.countFromFirst(Math.max(0, node.tier.objectOf[homeCpu.applyAsInt(process)]));
            turn[process] = node.turns[object[process]]++;
        }
        return switch (ranking.kind()) {
            case DEFAULT, SLOT -> sort(order, position);
            case NODE, SPAN -> sort(sort(sort(order, object), position), turn);
            case CYCLE -> sort(sort(sort(order, object), turn), position);
            case FILL -> sort(sort(order, object), position);
        };
    }

    private static boolean comeNodeByNode(int[] nodes) {
        var seen = new BitSet();
        for (int process = 0; process < nodes.length; process++) {
            if (process == 0 || nodes[process] != nodes[process - 1]) {
                if (seen.get(nodes[process])) {
                    return false;
                }
                seen.set(nodes[process]);
            }
        }
        return true;
    }

    /** How many processes each object of a node has so far. */
    private static final class NodeTurns {
        final int position;
        final Layout.Tier tier;
        final int[] turns;
        private int first = -1;

        NodeTurns(int position, Layout.Tier tier) {
            this.position = position;
            this.tier = tier;
            turns = new int[tier.size()];
        }

        /** A later program starts where the one before it stopped, and not at object 0. */
        int countFromFirst(int object) {
            first = first < 0 ? object : first;
            return Math.floorMod(object - first, tier.size());
        }
    }

    /** A stable counting sort, so the last key sorted by counts most. */
    private static int[] sort(int[] order, int[] keys) {
        int largest = 0;
        for (int key : keys) {
            largest = Math.max(largest, key);
        }
        int[] starts = new int[largest + 2];
        for (int key : keys) {
            starts[key + 1]++;
        }
        for (int key = 1; key < starts.length; key++) {
            starts[key] += starts[key - 1];
        }
        int[] sorted = new int[order.length];
        for (int process : order) {
            sorted[starts[keys[process]]++] = process;
        }
        return sorted;
    }
}
