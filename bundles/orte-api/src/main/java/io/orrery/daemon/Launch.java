package io.orrery.daemon;

import io.orrery.api.JobSpec;
import io.orrery.mca.Settings;
import io.orrery.topo.CpuSet;
import io.orrery.wireup.JobMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;

/**
 * All that the nodes need to run a job.
 *
 * @param daemons the daemon of each node of the map
 * @param node the index in the map of the node that has this copy; -1 at the head
 * @param bindings by rank; empty for an unbound one. A node knows only its own ranks'.
 * @param inputRank who gets the input: a rank, {@link JobSpec#ALL_RANKS} or {@link #NO_INPUT}
 * @param terminal whether each rank's standard output is a terminal
 */
public record Launch(
        String name,
        String secret,
        JobMap map,
        List<Integer> daemons,
        int node,
        IntFunction<CpuSet> bindings,
        List<Command> programs,
        Settings settings,
        int inputRank,
        boolean terminal) {
    public static final int NO_INPUT = -2;

    /** @param variables what is added to the environment */
    public record Command(List<String> arguments, Map<String, String> variables, String directory) {}

    public Launch onNode(int index) {
        return new Launch(name, secret, map, daemons, index, bindings, programs, settings, inputRank, terminal);
    }

    public CpuSet cpusOf(int rank) {
        return bindings.apply(rank);
    }

    public boolean getsInput(int rank) {
        return inputRank == rank || inputRank == JobSpec.ALL_RANKS;
    }
}
