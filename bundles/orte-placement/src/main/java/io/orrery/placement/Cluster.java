package io.orrery.placement;

import io.orrery.api.Plan;
import io.orrery.mca.Settings;
import io.orrery.mca.ValueType;
import io.orrery.mca.Variable;
import io.orrery.ras.Allocation;
import io.orrery.support.Ranges;
import io.orrery.topo.Level;
import io.orrery.topo.Topology;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.function.IntFunction;

/**
 * A pool whose hardware is known.
 *
 * @param nodes one for each host of the pool
 */
public record Cluster(HostPool pool, List<Plan.Node> nodes) {
    private static final List<String> SLOT_RULES = List.of("cores", "sockets", "numas", "hwthreads", "none");

    public static final Variable<String> DEFAULT_SLOTS = Variable.of(
                    "orte_set_default_slots",
                    ValueType.parsedBy(String.join(", ", SLOT_RULES) + " or a number", Cluster::slotRule),
                    "cores",
                    "The slots of a node that has no stated count; hwthreads by default where those count as CPUs")
            .with(Variable.Flag.PER_DVM);

    /** @param topologies of each host, by index */
    public static Cluster of(HostPool pool, IntFunction<Topology> topologies, Settings settings) {
        boolean threads = !settings.isSet(DEFAULT_SLOTS) && Policy.of(settings).hwthreadsAreCpus();
        return of(pool, topologies, threads ? "hwthreads" : settings.get(DEFAULT_SLOTS));
    }

    static Cluster of(HostPool pool, IntFunction<Topology> topologies, String slotRule) {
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
        return new Cluster(pool, List.copyOf(nodes));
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
