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
import io.orrery.support.Ranges;
import io.orrery.support.VariableNames;
import io.orrery.topo.Level;
import io.orrery.topo.Topology;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;

/**
 * A pool whose hardware is known.
 *
 * @param nodes one for each host of the pool
 * @param unavailable why some of them get no rank, by index
 */
public record Cluster(HostPool pool, List<Plan.Node> nodes, Map<Integer, String> unavailable, Layouts layouts) {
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
    public static final List<Variable<?>> VARIABLES = List.of(DEFAULT_SLOTS, MAX_SIZE);

    /** @param topologies of each host, by index */
    public static Cluster of(HostPool pool, IntFunction<Topology> topologies, Settings settings) {
        boolean threads = !settings.isSet(DEFAULT_SLOTS) && Policy.countsThreads(settings);
        Cluster whole = of(pool, topologies, threads ? "hwthreads" : settings.get(DEFAULT_SLOTS));
        int limit = settings.get(MAX_SIZE);
        var beyond = new BitSet();
        beyond.set(limit > 0 ? Math.min(limit, whole.nodes.size()) : whole.nodes.size(), whole.nodes.size());
        return whole.without(beyond, MAX_SIZE + " leaves it out");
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
        return new Cluster(pool, List.copyOf(nodes), Map.of(), new Layouts());
    }

    /** Returns the cluster with some nodes out of use. They keep their indexes, and have no slots. */
    public Cluster without(BitSet gone, String reason) {
        var left = new ArrayList<>(nodes);
        var reasons = new HashMap<>(unavailable);
        for (int node = gone.nextSetBit(0); node >= 0; node = gone.nextSetBit(node + 1)) {
            left.set(
                    node,
                    new Plan.Node(nodes.get(node).name(), 0, 0, nodes.get(node).topology()));
            reasons.putIfAbsent(node, reason);
        }
        return new Cluster(pool, List.copyOf(left), reasons, layouts);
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
