package io.orrery.pmix;

import io.orrery.base.ProblemException;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;

/**
 * Who a rank is.
 *
 * @param job the launcher's name for the job, whole
 * @param program the index of this rank's program in the job
 * @param localRanks the job's ranks on this node, ascending, this one included
 * @param attributes what else the launcher tells, by PMIx name
 */
public record Identity(
        String job,
        int rank,
        int size,
        int program,
        int universeSize,
        List<Integer> localRanks,
        Map<String, String> attributes) {
    public Identity {
        if (rank < 0 || rank >= size || !localRanks.contains(rank)) {
            throw new ProblemException(
                    "the launcher's account of the job makes no sense",
                    "it gives rank " + rank + " of " + size + ", and the ranks " + localRanks + " on this node",
                    "");
        }
        program = Math.max(0, program);
        universeSize = Math.max(size, universeSize);
        localRanks = List.copyOf(new TreeSet<>(localRanks));
        attributes = Map.copyOf(attributes);
    }

    /** Returns the index of this rank among those on its node. */
    public int localRank() {
        return localRanks.indexOf(rank);
    }
}
