package io.orrery.protocol;

import io.orrery.api.JobSpec;
import io.orrery.linux.descriptor.DescriptorInput;
import io.orrery.linux.process.Limits;
import io.orrery.mca.Settings;
import io.orrery.topo.CpuSet;
import io.orrery.wireup.JobMap;
import io.orrery.wireup.Universe;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntFunction;

/**
 * All that the nodes need to run a job.
 *
 * @param node the index in the map of the node that has this copy; -1 at the head
 * @param inputRank who gets the input: a rank, {@link JobSpec#ALL_RANKS} or {@link #NO_INPUT}
 * @param terminal whether each rank's standard output is a terminal
 * @param ownInput the input itself, which the rank reads without the head's help. It cannot leave the head's process.
 */
public record Launch(
        String name,
        String secret,
        Seats seats,
        int node,
        List<Command> programs,
        Settings settings,
        Limits limits,
        int inputRank,
        boolean terminal,
        Optional<Universe.Parent> parent,
        Optional<DescriptorInput> ownInput) {
    public static final int NO_INPUT = -2;

    /** A launch whose input, if it has any, comes in orders. */
    public Launch(
            String name,
            String secret,
            Seats seats,
            int node,
            List<Command> programs,
            Settings settings,
            Limits limits,
            int inputRank,
            boolean terminal,
            Optional<Universe.Parent> parent) {
        this(name, secret, seats, node, programs, settings, limits, inputRank, terminal, parent, Optional.empty());
    }

    /** @param variables what is added to the environment */
    public record Command(List<String> arguments, Map<String, String> variables, String directory) {}

    /**
     * What the job holds of the virtual machine.
     *
     * @param daemons the daemon of each node of the map
     * @param atOnce for each node, how many of its ranks may run at one time
     * @param bindings by rank; empty for an unbound one. A node knows only its own ranks'.
     * @param portBlock the lowest number that no other running job has
     */
    public record Seats(
            JobMap map, List<Integer> daemons, List<Integer> atOnce, IntFunction<CpuSet> bindings, int portBlock) {}

    public Launch onNode(int index) {
        return new Launch(
                name, secret, seats, index, programs, settings, limits, inputRank, terminal, parent, ownInput);
    }

    public JobMap map() {
        return seats.map();
    }

    public List<Integer> daemons() {
        return seats.daemons();
    }

    public CpuSet cpusOf(int rank) {
        return seats.bindings().apply(rank);
    }

    public boolean getsInput(int rank) {
        return inputRank == rank || inputRank == JobSpec.ALL_RANKS;
    }
}
