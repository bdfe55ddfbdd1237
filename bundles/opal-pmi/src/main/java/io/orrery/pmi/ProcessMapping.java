package io.orrery.pmi;

import io.orrery.base.ProblemException;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The value of {@code PMI_process_mapping}: which node has each rank. */
public final class ProcessMapping {
    private ProcessMapping() {}

    /**
     * Returns {@code (vector,(node,nodes,ranksEach),...)}. Readers repeat the blocks for the ranks that remain, so
     * only the shortest period of the placement is written.
     */
    public static String encode(int[] nodeOfRank) {
        int period = shortestPeriod(nodeOfRank);
        var text = new StringBuilder("(vector");
        for (int rank = 0; rank < period; ) {
            int first = nodeOfRank[rank];
            int each = runLength(nodeOfRank, rank, period);
            int nodes = 0;
            while (rank < period && nodeOfRank[rank] == first + nodes && runLength(nodeOfRank, rank, period) == each) {
                nodes++;
                rank += each;
            }
            text.append(",(")
                    .append(first)
                    .append(',')
                    .append(nodes)
                    .append(',')
                    .append(each)
                    .append(')');
        }
        return text.append(')').toString();
    }

    /**
     * Returns the node of each rank. The blocks repeat until every rank has one.
     *
     * @throws IllegalArgumentException if it is malformed
     */
    public static int[] decode(String mapping, int size) {
        String numbers = mapping.replace(" ", "");
        int[] blocks = numbers.startsWith("(vector,(") && numbers.endsWith("))")
                ? Stream.of(numbers.substring("(vector,(".length()).split("[(),]+"))
                        .mapToInt(Integer::parseUnsignedInt)
                        .toArray()
                : new int[0];
        int[] nodeOfRank = new int[size];
        for (int rank = 0; rank < size; ) {
            int before = rank;
            for (int block = 0; block + 2 < blocks.length; block += 3) {
                for (long i = 0; i < (long) blocks[block + 1] * blocks[block + 2] && rank < size; i++) {
                    nodeOfRank[rank++] = blocks[block] + (int) (i / blocks[block + 2]);
                }
            }
            if (rank == before || blocks.length % 3 != 0) {
                throw new IllegalArgumentException(PmiException.quote(mapping) + " is not a process mapping");
            }
        }
        return nodeOfRank;
    }

    /**
     * Returns the ranks on one rank's node.
     *
     * @throws ProblemException if the launcher's mapping is malformed
     */
    public static List<Integer> neighbours(String mapping, int rank, int size) {
        try {
            int[] nodeOfRank = decode(mapping, size);
            return IntStream.range(0, size)
                    .filter(peer -> nodeOfRank[peer] == nodeOfRank[rank])
                    .boxed()
                    .toList();
        } catch (IllegalArgumentException e) {
            throw new ProblemException(
                    "the launcher does not say where the ranks are", String.valueOf(e.getMessage()), "");
        }
    }

    private static int runLength(int[] nodeOfRank, int from, int end) {
        int to = from;
        while (to < end && nodeOfRank[to] == nodeOfRank[from]) {
            to++;
        }
        return to - from;
    }

    /** The length less that of the longest border. One node's ranks are written in full, as Hydra writes them. */
    private static int shortestPeriod(int[] nodeOfRank) {
        int[] border = new int[nodeOfRank.length];
        for (int i = 1, length = 0; i < nodeOfRank.length; i++) {
            while (length > 0 && nodeOfRank[i] != nodeOfRank[length]) {
                length = border[length - 1];
            }
            length += nodeOfRank[i] == nodeOfRank[length] ? 1 : 0;
            border[i] = length;
        }
        int period = nodeOfRank.length - border[nodeOfRank.length - 1];
        return period == 1 ? nodeOfRank.length : period;
    }
}
