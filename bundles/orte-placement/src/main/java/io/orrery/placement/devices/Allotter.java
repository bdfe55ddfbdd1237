package io.orrery.placement.devices;

import io.orrery.api.Plan;
import io.orrery.placement.cluster.Layout;
import io.orrery.placement.cluster.NodeGpus;
import io.orrery.placement.policy.GpuPolicy;
import io.orrery.placement.policy.Mapping;
import io.orrery.placement.policy.Policy;
import io.orrery.support.Allotment;
import io.orrery.support.GpuVariables;
import io.orrery.support.gpu.VisibleGpus;
import io.orrery.topo.CpuSet;
import io.orrery.topo.Device;
import io.orrery.topo.Level;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Turns the GPUs and CPUs of one node's ranks into what their daemon gives them. */
final class Allotter {
    private final Policy policy;
    private final Plan.Node node;
    private final Layout layout;
    private final List<NodeGpus.Gpu> ofJob;
    private final List<Device> cards;
    private final int[] ranksOnCard;

    Allotter(Policy policy, Plan.Node node, Layout layout, List<NodeGpus.Gpu> ofJob) {
        this.policy = policy;
        this.node = node;
        this.layout = layout;
        this.ofJob = ofJob;
        cards = policy.needsDevices() ? node.topology().devices(Device.Kind.NETWORK_CARD) : List.of();
        ranksOnCard = new int[cards.size()];
    }

    /** Call it for each local rank in turn. */
    Allotment allot(int localRank, CpuSet cpus, List<NodeGpus.Gpu> own) {
        var variables = new TreeMap<String, String>();
        var defaults = new TreeMap<String, String>();
        GpuPolicy wanted = policy.resources().gpus();
        if (!own.isEmpty()) {
            show(own, variables, defaults);
        } else if (wanted.dealing() == GpuPolicy.Dealing.COUNTED) {
            hideAll(variables);
        }
        if (cards.size() > 1) {
            variables.put(
                    "ORRERY_NIC",
                    nearestCard(
                            cpus.isEmpty() && !own.isEmpty()
                                    ? own.get(0).device().near()
                                    : cpus));
        }
        if (policy.mapping().kind() == Mapping.Kind.AUTO && !cpus.isEmpty()) {
            defaults.put(
                    "OMP_NUM_THREADS",
                    Long.toString(layout.cpus.stream().filter(cpus::intersects).count()));
            defaults.put("OMP_PLACES", layout.cpuLevel == Level.CORE ? "cores" : "threads");
            defaults.put("OMP_PROC_BIND", "spread");
        }
        return new Allotment(
                namesOf(own.stream()),
                MemoryChoice.of(policy.resources().memory(), node, localRank, cpus),
                variables,
                defaults);
    }

    private static List<String> namesOf(Stream<NodeGpus.Gpu> gpus) {
        return gpus.map(gpu -> gpu.device().name()).distinct().toList();
    }

    private void show(List<NodeGpus.Gpu> own, Map<String, String> variables, Map<String, String> defaults) {
        String visible = String.join(
                ",",
                namesOf(
                        switch (policy.resources().gpus().visibility()) {
                            case OWN -> own.stream();
                            case FIRST -> Stream.concat(own.stream(), ofJob.stream());
                            case ALL -> ofJob.stream();
                        }));
        Device first = own.get(0).device();
        variables.put(GpuVariables.OWN_VARIABLE, visible);
        variables.put(VisibleGpus.variableOf(first), visible);
        // The numbers mean these GPUs only if the run-time counts as we do.
        if (first.maker() == Device.Maker.NVIDIA) {
            defaults.put("CUDA_DEVICE_ORDER", "PCI_BUS_ID");
        } else if (first.tiles() > 1 || first.name().contains(".")) {
            defaults.put(GpuVariables.TILE_MODE, "COMPOSITE");
        }
    }

    /** Level Zero takes an empty list for no list, and no run-time has a GPU -1. */
    private void hideAll(Map<String, String> variables) {
        variables.put(GpuVariables.OWN_VARIABLE, "");
        node.topology().devices(Device.Kind.GPU).stream()
                .limit(1)
                .forEach(gpu -> variables.put(VisibleGpus.variableOf(gpu), "-1"));
    }

    /** Ranks take turns among cards that are equally near. */
    private String nearestCard(CpuSet cpus) {
        int best = IntStream.range(0, cards.size())
                .boxed()
                .min(Comparator.<Integer>comparingInt(card -> Nearness.distance(layout, cpus, cards.get(card)))
                        .thenComparingInt(card -> ranksOnCard[card]))
                .orElseThrow();
        ranksOnCard[best]++;
        return cards.get(best).name();
    }
}
