package io.orrery.placement.bind;

import io.orrery.placement.cluster.Layout;
import io.orrery.topo.CpuSet;
import io.orrery.topo.Level;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Divides some of a node's CPUs among ranks, as a careful user would: evenly over the NUMA domains, then over the L3 caches, then in whole cores. No CPU is left
 * out, and none is shared while there are enough.
 */
public final class CoreShares {
    private static final List<Level> LEVELS = List.of(Level.NUMA, Level.L3CACHE, Level.CORE);

    private final Layout layout;
    private final int width;
    private final List<CpuSet> gpuSites;
    private final List<CpuSet> shares = new ArrayList<>();

    private CoreShares(Layout layout, int width, List<CpuSet> gpuSites) {
        this.layout = layout;
        this.width = width;
        this.gpuSites = gpuSites;
    }

    /**
     * Returns a share for each rank, in the order of the CPUs.
     *
     * @param cpus indexes into the layout; at least one
     * @param width the least that a share should have
     * @param gpuSites the CPUs beside each GPU. Domains that have one are served first.
     */
    public static List<CpuSet> divide(Layout layout, BitSet cpus, int ranks, int width, List<CpuSet> gpuSites) {
        var division = new CoreShares(layout, width, gpuSites);
        division.split(cpus, ranks, 0);
        return division.shares;
    }

    private void split(BitSet cpus, int ranks, int depth) {
        if (ranks == 1) {
            add(cpus);
            return;
        }
        if (depth == LEVELS.size()) {
            splitPlainly(cpus, ranks);
            return;
        }
        Level level = LEVELS.get(depth);
        List<BitSet> parts = partsOf(cpus, level);
        int[] counts = ranks >= parts.size() ? spread(parts, ranks) : new int[0];
        List<BitSet> groups = ranks >= parts.size() || level == Level.L3CACHE
                ? List.of()
                : level == Level.NUMA ? groupDomains(parts, ranks) : groupInOrder(parts, ranks);
        if (counts.length > 0) {
            for (int part = 0; part < counts.length; part++) {
                if (counts[part] > 0) {
                    split(parts.get(part), counts[part], depth + 1);
                }
            }
        } else if (!groups.isEmpty() && groups.stream().allMatch(group -> group.cardinality() >= width)) {
            groups.forEach(this::add);
        } else {
            split(cpus, ranks, depth + 1);
        }
    }

    private void add(BitSet cpus) {
        shares.add(layout.union((BitSet) cpus.clone()));
    }

    /** Returns the CPUs of each object. Those that are in none form one more part. */
    private List<BitSet> partsOf(BitSet cpus, Level level) {
        int[] objectOf = layout.tier(level).objectOf;
        var parts = new LinkedHashMap<Integer, BitSet>();
        cpus.stream()
                .forEach(cpu -> parts.computeIfAbsent(objectOf[cpu], first -> new BitSet())
                        .set(cpu));
        return List.copyOf(parts.values());
    }

    /** Returns how many ranks each part gets; or nothing, if shares of this width only fit across parts. */
    private int[] spread(List<BitSet> parts, int ranks) {
        int cpus = parts.stream().mapToInt(BitSet::cardinality).sum();
        boolean enough = (long) ranks * width <= cpus;
        int[] room = parts.stream()
                .mapToInt(part -> part.cardinality() / (enough ? width : 1))
                .toArray();
        int total = IntStream.of(room).sum();
        if (enough && total < ranks) {
            return new int[0];
        }
        int rounds = (ranks - 1) / total;
        int[] counts = IntStream.of(room).map(places -> places * rounds).toArray();
        int[] order = IntStream.range(0, room.length)
                .boxed()
                .sorted(Comparator.comparing(part -> !hasGpu(parts.get(part))))
                .mapToInt(part -> part)
                .toArray();
        for (int left = ranks - rounds * total, turn = 0; left > 0; turn++) {
            int part = order[turn % order.length];
            if (counts[part] < room[part] * (rounds + 1)) {
                counts[part]++;
                left--;
            }
        }
        return counts;
    }

    private boolean hasGpu(BitSet part) {
        return gpuSites.stream().anyMatch(layout.union((BitSet) part.clone())::intersects);
    }

    /** With fewer ranks than domains, the ranks first divide the domains that have a GPU. Each other domain then joins a small group nearby. */
    private List<BitSet> groupDomains(List<BitSet> domains, int ranks) {
        List<BitSet> withGpu = domains.stream().filter(this::hasGpu).toList();
        if (withGpu.isEmpty()) {
            return groupInOrder(domains, ranks);
        }
        var others = new ArrayList<>(domains);
        others.removeAll(withGpu);
        var groups = new ArrayList<>(groupInOrder(withGpu, Math.min(ranks, withGpu.size())));
        int lacking = ranks - groups.size();
        List<BitSet> seeds = IntStream.range(0, lacking)
                .mapToObj(seed -> others.get(seed * others.size() / lacking))
                .toList();
        seeds.forEach(seed -> groups.add((BitSet) seed.clone()));
        others.removeAll(seeds);
        int fair = domains.stream().mapToInt(BitSet::cardinality).sum() / ranks;
        for (BitSet domain : others) {
            Collections.min(
                            groups,
                            Comparator.<BitSet>comparingInt(
                                            group -> Math.max(0, group.cardinality() + domain.cardinality() - fair))
                                    .thenComparingInt(group -> distance(group, domain)))
                    .or(domain);
        }
        groups.sort(Comparator.comparingInt(group -> group.nextSetBit(0)));
        return groups;
    }

    /** Another socket is further than any part of the same. */
    private int distance(BitSet group, BitSet domain) {
        int[] socketOf = layout.tier(Level.SOCKET).objectOf;
        int cpu = domain.nextSetBit(0);
        return group.stream()
                .map(member -> Math.abs(member - cpu) + (socketOf[member] == socketOf[cpu] ? 0 : layout.cpus.size()))
                .min()
                .orElseThrow();
    }

    private static List<BitSet> groupInOrder(List<BitSet> parts, int ranks) {
        var groups = new ArrayList<BitSet>();
        for (int rank = 0, next = 0; rank < ranks; rank++) {
            var group = new BitSet();
            for (int end = next + evenShare(parts.size(), ranks, rank); next < end; next++) {
                group.or(parts.get(next));
            }
            groups.add(group);
        }
        return groups;
    }

    private static int evenShare(int things, int takers, int taker) {
        return things / takers + (taker < things % takers ? 1 : 0);
    }

    /** Ranks that must share a core each get threads of their own, if it has enough. */
    private void splitPlainly(BitSet cpus, int ranks) {
        List<BitSet> singles = singlesOf(cpus);
        if (ranks <= singles.size()) {
            groupInOrder(singles, ranks).forEach(this::add);
            return;
        }
        for (int index = 0; index < singles.size(); index++) {
            CpuSet cpu = layout.union(singles.get(index));
            int sharers = evenShare(ranks, singles.size(), index);
            shares.addAll(
                    sharers > cpu.size()
                            ? Collections.nCopies(sharers, cpu)
                            : groupInOrder(singlesOf(cpu.toBitSet()), sharers).stream()
                                    .map(CpuSet::of)
                                    .toList());
        }
    }

    private static List<BitSet> singlesOf(BitSet all) {
        return all.stream()
                .mapToObj(member -> {
                    var single = new BitSet();
                    single.set(member);
                    return single;
                })
                .toList();
    }
}
