package io.orrery.protocol;

import io.orrery.api.JobSpec;
import io.orrery.linux.descriptor.DescriptorInput;
import io.orrery.linux.process.Limits;
import io.orrery.mca.Settings;
import io.orrery.support.Allotment;
import io.orrery.support.LazyList;
import io.orrery.support.NodeList;
import io.orrery.topo.CpuSet;
import io.orrery.wireup.JobMap;
import io.orrery.wireup.Universe;
import io.orrery.wireup.WireupJob;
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
     * @param allotments the same for all else that a rank is given
     * @param headName the host name of the head's machine, in a job of several nodes; else empty
     * @param cpusPerRank as {@link WireupJob#cpusPerRank}
     * @param reservedPorts ports that no other running job has, for a component that asks when the nodes can no longer
     *     be waited for
     */
    public record Seats(
            JobMap map,
            List<Integer> daemons,
            List<Integer> atOnce,
            IntFunction<CpuSet> bindings,
            IntFunction<Allotment> allotments,
            String headName,
            int cpusPerRank,
            List<Integer> reservedPorts) {}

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

    /** As {@link WireupJob#hostNames}. */
    public List<String> hostNames() {
        List<String> nodes = map().nodes();
        return new LazyList<>(nodes.size(), node -> reachableNameOf(nodes.get(node)));
    }

    private String reachableNameOf(String node) {
        return !seats.headName().isEmpty() && NodeList.isLoopback(node) ? seats.headName() : node;
    }

    public CpuSet cpusOf(int rank) {
        return seats.bindings().apply(rank);
    }

    /** Returns rank 0's host, as the job's other nodes reach it. */
    public String firstHost() {
        return reachableNameOf(map().nodes().get(map().nodeOf(0)));
    }

    public Allotment allotmentOf(int rank) {
        return seats.allotments().apply(rank);
    }

    public boolean getsInput(int rank) {
        return inputRank == rank || inputRank == JobSpec.ALL_RANKS;
    }
}
