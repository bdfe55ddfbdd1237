package io.orrery.placement.cluster;

import io.orrery.api.Plan;
import io.orrery.mca.Settings;
import io.orrery.mca.ValueType;
import io.orrery.mca.Variable;
import io.orrery.placement.hosts.Host;
import io.orrery.placement.hosts.HostPool;
import io.orrery.placement.policy.Keywords;
import io.orrery.placement.policy.Policy;
import io.orrery.ras.Allocation;
import io.orrery.support.ByteSize;
import io.orrery.support.Ranges;
import io.orrery.support.VariableNames;
import io.orrery.topo.Level;
import io.orrery.topo.Topology;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.function.IntToLongFunction;

/**
 * A pool whose hardware is known.
 *
 * @param nodes one for each host of the pool
 * @param memory for each node, the bytes that its jobs may ask for together, or {@link #UNKNOWN_MEMORY}
 * @param unavailable why some of them get no rank, by index
 */
public record Cluster(
        HostPool pool, List<Plan.Node> nodes, List<Long> memory, Map<Integer, String> unavailable, Layouts layouts) {
    /** Any job fits in it. */
    public static final long UNKNOWN_MEMORY = Long.MAX_VALUE;

    private static final List<String> SLOT_RULES = List.of("cores", "sockets", "numas", "hwthreads", "none");
    private static final Variable<String> DEFAULT_SLOTS = Variable.of(
                    "orte_set_default_slots",
                    ValueType.parsedBy(String.join(", ", SLOT_RULES) + " or a number", Cluster::slotRule),
                    "cores",
                    "The slots of a node that has no stated count; hwthreads by default where those count as CPUs")
            .with(Variable.Flag.PER_DVM);
    private static final Variable<Integer> MAX_SIZE = Variable.of(
                    VariableNames.ORTE_MAX_VM_SIZE,
                    ValueType.INT,
                    -1,
                    "If above 0, use only so many nodes, from the first")
            .with(Variable.Flag.PER_DVM);
    private static final Variable<ByteSize> NODE_MEMORY = Variable.of(
                    "orte_node_memory",
                    ByteSize.TYPE,
                    ByteSize.ZERO,
                    "If above 0, the memory of every node that --memory is counted against, in place of what the nodes report")
            .atLevel(3)
            .with(Variable.Flag.PER_DVM);
    public static final List<Variable<?>> VARIABLES = List.of(DEFAULT_SLOTS, MAX_SIZE, NODE_MEMORY);

    /**
     * Returns a cluster whose nodes have not {@linkplain #withMemory told their memory}.
     *
     * @param topologies of each host, by index
     */
    public static Cluster of(HostPool pool, IntFunction<Topology> topologies, Settings settings) {
        Cluster whole = unlimited(pool, topologies, settings);
        int limit = settings.get(MAX_SIZE);
        var beyond = new BitSet();
        beyond.set(limit > 0 ? Math.min(limit, whole.nodes.size()) : whole.nodes.size(), whole.nodes.size());
        return whole.without(beyond, MAX_SIZE + " leaves it out");
    }

    /** As {@link #of(HostPool, IntFunction, Settings)}, but {@code orte_max_vm_size} leaves no node out. */
    public static Cluster unlimited(HostPool pool, IntFunction<Topology> topologies, Settings settings) {
        boolean threads = !settings.isSet(DEFAULT_SLOTS) && Policy.countsThreads(settings);
        return of(pool, topologies, threads ? "hwthreads" : settings.get(DEFAULT_SLOTS))
                .withMemory(node -> UNKNOWN_MEMORY, settings);
    }

    /** @param slotRule a value of {@code orte_set_default_slots} */
    public static Cluster of(HostPool pool, IntFunction<Topology> topologies, String slotRule) {
        var defaults = new HashMap<Topology, Integer>();
        var nodes = new ArrayList<Plan.Node>();
        for (Host host : pool.hosts()) {
            Topology machine = topologies.apply(nodes.size());
            int slots = host.slots() != 0
                    ? host.slots()
                    : defaults.computeIfAbsent(machine, unseen -> defaultSlots(unseen, slotRule));
            nodes.add(new Plan.Node(
                    host.name(),
                    host.maxSlots() == 0 ? slots : Math.min(slots, host.maxSlots()),
                    host.maxSlots(),
                    machine));
        }
        return new Cluster(
                pool, List.copyOf(nodes), Collections.nCopies(nodes.size(), UNKNOWN_MEMORY), Map.of(), new Layouts());
    }

    /** @param reported what each node says that it has. The scheduler may have given less, and a variable overrules both. */
    public Cluster withMemory(IntToLongFunction reported, Settings settings) {
        long stated = settings.get(NODE_MEMORY).bytes();
        var usable = new ArrayList<Long>();
        for (int node = 0; node < nodes.size(); node++) {
            usable.add(stated > 0 ? stated : Math.min(reported.applyAsLong(node), pool.grantedMemory(node)));
        }
        return new Cluster(pool, nodes, List.copyOf(usable), unavailable, layouts);
    }

    /** Returns the cluster with some nodes out of use. They keep their indexes, and have no slots. */
    public Cluster without(BitSet gone, String reason) {
        var reasons = new HashMap<Integer, String>();
        for (int node = gone.nextSetBit(0); node >= 0; node = gone.nextSetBit(node + 1)) {
            reasons.put(node, unavailable.getOrDefault(node, reason));
        }
        return without(reasons);
    }

    /** @param gone why each of those nodes is out of use, which replaces any earlier reason */
    public Cluster without(Map<Integer, String> gone) {
        var left = new ArrayList<>(nodes);
        var reasons = new HashMap<>(unavailable);
        reasons.putAll(gone);
        for (int node : gone.keySet()) {
            left.set(
                    node,
                    new Plan.Node(nodes.get(node).name(), 0, 0, nodes.get(node).topology()));
        }
        return new Cluster(pool, List.copyOf(left), memory, reasons, layouts);
    }

    public BitSet available() {
        var available = new BitSet();
        available.set(0, nodes.size());
        for (int node : unavailable.keySet()) {
            available.clear(node);
        }
        return available;
    }

    private static String slotRule(String text) {
        return Ranges.isNumber(text, 9)
                ? Integer.toString(Allocation.parseCount(text))
                : Keywords.keyword(text, SLOT_RULES);
    }

    private static int defaultSlots(Topology machine, String rule) {
        return switch (rule) {
            case "cores" -> count(machine, Level.CORE, Level.HWTHREAD);
            case "sockets" -> count(machine, Level.SOCKET, Level.NUMA);
            case "numas" -> count(machine, Level.NUMA, Level.BOARD);
            case "hwthreads" -> machine.allowed().size();
            case "none" -> 1;
            default -> Integer.parseInt(rule);
        };
    }

    private static int count(Topology machine, Level level, Level otherwise) {
        int count = Layout.usable(machine, level).size();
        return Math.max(1, count > 0 ? count : Layout.usable(machine, otherwise).size());
    }
}
