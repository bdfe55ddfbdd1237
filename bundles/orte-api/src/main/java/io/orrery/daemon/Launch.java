package io.orrery.daemon;

import io.orrery.api.JobSpec;
import io.orrery.mca.Settings;
import io.orrery.topo.CpuSet;
import io.orrery.wireup.JobMap;
import java.util.List;
import java.util.Map;

/**
 * All that a node needs to run its part of a job.
 *
 * @param bindings of this node's ranks, by local rank; empty for an unbound one
 * @param inputRank who gets the input: a rank, {@link JobSpec#ALL_RANKS} or {@link #NO_INPUT}
 * @param terminal whether each rank's standard output is a terminal
 */
public record Launch(
        String name,
        String secret,
        JobMap map,
        int node,
        List<CpuSet> bindings,
        List<Command> programs,
        Settings settings,
        int inputRank,
        boolean terminal) {
    public static final int NO_INPUT = -2;

    /** @param variables what the user adds to the environment */
    public record Command(List<String> arguments, Map<String, String> variables, String directory) {}

    public CpuSet cpusOf(int rank) {
        return bindings.get(map.localRank(rank));
    }

    public boolean getsInput(int rank) {
        return inputRank == rank || inputRank == JobSpec.ALL_RANKS;
    }
}
