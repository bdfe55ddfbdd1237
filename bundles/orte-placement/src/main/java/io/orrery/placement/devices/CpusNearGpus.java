package io.orrery.placement.devices;

import io.orrery.placement.bind.CoreShares;
import io.orrery.placement.cluster.Layout;
import io.orrery.placement.cluster.NodeGpus;
import io.orrery.topo.CpuSet;
import io.orrery.topo.Device;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;

/** Gives ranks that have their GPUs equal shares of the CPUs beside those. */
final class CpusNearGpus {
    /** Ranks whose GPUs are beside the same CPUs, and those CPUs as indexes into the layout. */
    private record Area(List<Integer> ranks, BitSet cpus) {}

    private final Layout layout;
    private final BitSet free;
    private final List<List<NodeGpus.Gpu>> gpus;
    private final int width;

    /**
     * @param free the CPUs that no other job has; at least one
     * @param width the least that each rank should get
     */
    CpusNearGpus(Layout layout, BitSet free, List<List<NodeGpus.Gpu>> gpus, int width) {
        this.layout = layout;
        this.free = free;
        this.gpus = gpus;
        this.width = width;
    }

    /** @param leftToOthers GPUs whose part of the CPUs is kept for other jobs */
    List<CpuSet> divide(List<NodeGpus.Gpu> leftToOthers) {
        List<Area> areas = areas();
        areas.forEach(area -> leaveRoom(area, leftToOthers));
        var unused = (BitSet) free.clone();
        areas.forEach(area -> unused.andNot(area.cpus()));
        areas.forEach(area -> fillUp(area, unused));
        boolean someAreShort = areas.stream().anyMatch(area -> area.cpus().cardinality() < needOf(area));
        if (areas.stream().anyMatch(area -> area.cpus().isEmpty())
                || (someAreShort && free.cardinality() >= (long) gpus.size() * width)) {
            areas = List.of(new Area(IntStream.range(0, gpus.size()).boxed().toList(), free));
        }
        var shares = new CpuSet[gpus.size()];
        for (Area area : areas) {
            List<CpuSet> sites = area.ranks().stream()
                    .flatMap(rank -> gpus.get(rank).stream())
                    .map(gpu -> gpu.device().near())
                    .distinct()
                    .toList();
            Iterator<CpuSet> next = CoreShares.divide(
                            layout, area.cpus(), area.ranks().size(), width, sites)
                    .iterator();
            area.ranks().stream()
                    .sorted(Comparator.<Integer>comparingInt(rank -> GpuChoice.firstCpuNear(
                                    layout, gpus.get(rank).get(0).device().near()))
                            .thenComparingInt(rank -> rank))
                    .forEach(rank -> shares[rank] = next.next());
        }
        return List.of(shares);
    }

    private long needOf(Area area) {
        return (long) area.ranks().size() * width;
    }

    private BitSet freeNear(NodeGpus.Gpu gpu) {
        CpuSet domain = Nearness.domainOf(layout, gpu.device());
        var near = new BitSet();
        free.stream()
                .filter(cpu -> domain.isEmpty() || layout.cpus.get(cpu).intersects(domain))
                .forEach(near::set);
        return near;
    }

    private List<Area> areas() {
        var areas = new ArrayList<Area>();
        for (int rank = 0; rank < gpus.size(); rank++) {
            var area = new Area(new ArrayList<>(List.of(rank)), new BitSet());
            gpus.get(rank).forEach(gpu -> area.cpus().or(freeNear(gpu)));
            for (Iterator<Area> others = areas.iterator(); others.hasNext(); ) {
                Area other = others.next();
                if (other.cpus().intersects(area.cpus())) {
                    area.ranks().addAll(other.ranks());
                    area.cpus().or(other.cpus());
                    others.remove();
                }
            }
            areas.add(area);
        }
        return areas;
    }

    private void leaveRoom(Area area, List<NodeGpus.Gpu> leftToOthers) {
        long own = area.ranks().stream()
                .flatMap(rank -> gpus.get(rank).stream())
                .distinct()
                .count();
        long others = leftToOthers.stream()
                .filter(gpu -> freeNear(gpu).intersects(area.cpus()))
                .count();
        long kept = Math.max(needOf(area), area.cpus().cardinality() * own / (own + others));
        CpuSet attached = area.ranks().stream()
                .flatMap(rank -> gpus.get(rank).stream())
                .map(gpu -> gpu.device().near())
                .reduce(CpuSet.EMPTY, CpuSet::union);
        area.cpus().stream()
                .boxed()
                .sorted(Comparator.comparing(cpu -> !layout.cpus.get(cpu).intersects(attached)))
                .skip(kept)
                .toList()
                .forEach(area.cpus()::clear);
    }

    /** A core further away is better than one that is shared. */
    private void fillUp(Area area, BitSet unused) {
        int home = GpuChoice.firstCpuNear(
                layout, gpus.get(area.ranks().get(0)).get(0).device().near());
        Device gpu = gpus.get(area.ranks().get(0)).get(0).device();
        List<Integer> nearestFirst = unused.stream()
                .boxed()
                .sorted(Comparator.<Integer>comparingInt(cpu -> Nearness.distance(layout, layout.cpus.get(cpu), gpu))
                        .thenComparingInt(cpu -> Math.abs(cpu - home)))
                .limit(Math.max(0, needOf(area) - area.cpus().cardinality()))
                .toList();
        for (int cpu : nearestFirst) {
            area.cpus().set(cpu);
            unused.clear(cpu);
        }
    }
}
