package io.orrery.placement.devices;

import io.orrery.placement.cluster.Layout;
import io.orrery.placement.cluster.NodeGpus;
import io.orrery.topo.CpuSet;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Deals GPUs to ranks whose CPUs are known. All near pairs are made before any that is further apart, so no two ranks could swap GPUs and both come nearer.
 */
final class NearestGpus {
    /** How many each may have: so many, and one more for the first few that ask. */
    private static final class Quota {
        final int each;
        final int[] held;
        int extras;

        Quota(int holders, int each, int extras) {
            this.each = each;
            this.extras = extras;
            held = new int[holders];
        }

        boolean hasRoom(int holder, boolean withExtras) {
            return held[holder] < each || (withExtras && held[holder] == each && extras > 0);
        }

        void take(int holder) {
            extras -= held[holder]++ == each ? 1 : 0;
        }
    }

    private final List<NodeGpus.Gpu> gpus;
    private final List<CpuSet> cpus;
    /** By rank, then by GPU. Ranks with the same CPUs share a row. */
    private final int[][] distances;

    NearestGpus(Layout layout, List<NodeGpus.Gpu> gpus, List<CpuSet> cpus) {
        this.gpus = gpus;
        this.cpus = cpus;
        var rows = new HashMap<CpuSet, int[]>();
        distances = cpus.stream()
                .map(own -> rows.computeIfAbsent(
                        own,
                        unseen -> gpus.stream()
                                .mapToInt(gpu -> Nearness.distance(layout, own, gpu.device()))
                                .toArray()))
                .toArray(int[][]::new);
    }

    /** There must be enough. */
    List<List<NodeGpus.Gpu>> counted(int perRank, int ranksPerGpu) {
        return deal(new Quota(cpus.size(), perRank, 0), new Quota(gpus.size(), ranksPerGpu, 0));
    }

    /** Deals them all out, or lets the ranks share them evenly. */
    List<List<NodeGpus.Gpu>> evenly() {
        int ranks = cpus.size();
        if (gpus.isEmpty()) {
            return Collections.nCopies(ranks, List.of());
        }
        return gpus.size() >= ranks
                ? deal(new Quota(ranks, gpus.size() / ranks, gpus.size() % ranks), new Quota(gpus.size(), 1, 0))
                : deal(new Quota(ranks, 1, 0), new Quota(gpus.size(), ranks / gpus.size(), ranks % gpus.size()));
    }

    /** Gives each rank all those than which none is nearer. */
    List<List<NodeGpus.Gpu>> closest() {
        return Stream.of(distances)
                .map(row -> {
                    int least = IntStream.of(row).min().orElse(0);
                    return IntStream.range(0, row.length)
                            .filter(gpu -> row[gpu] == least)
                            .mapToObj(gpus::get)
                            .toList();
                })
                .toList();
    }

    private List<List<NodeGpus.Gpu>> deal(Quota ofRanks, Quota ofGpus) {
        List<List<Integer>> dealt = Stream.<List<Integer>>generate(ArrayList::new)
                .limit(cpus.size())
                .toList();
        // Ranks with few near GPUs choose first, since the others have more to fall back on.
        int[] order = IntStream.range(0, cpus.size())
                .boxed()
                .sorted(Comparator.comparingLong(rank -> IntStream.of(distances[rank])
                        .filter(distance -> distance == Nearness.ATTACHED)
                        .count()))
                .mapToInt(rank -> rank)
                .toArray();
        for (int distance = Nearness.ATTACHED; distance <= Nearness.FAR; distance++) {
            for (boolean withExtras : List.of(false, true)) {
                for (int rank : order) {
                    for (int gpu = 0; gpu < gpus.size() && ofRanks.hasRoom(rank, withExtras); gpu++) {
                        if (distances[rank][gpu] == distance && ofGpus.hasRoom(gpu, withExtras)) {
                            dealt.get(rank).add(gpu);
                            ofRanks.take(rank);
                            ofGpus.take(gpu);
                        }
                    }
                }
            }
        }
        return inOrder(dealt);
    }

    /** Neighbouring ranks that are alike take what they have got between them in order: the nearest first, then by number. */
    private List<List<NodeGpus.Gpu>> inOrder(List<List<Integer>> dealt) {
        var result = new ArrayList<List<NodeGpus.Gpu>>();
        while (result.size() < dealt.size()) {
            int first = result.size();
            int end = first + 1;
            while (end < dealt.size() && Arrays.equals(distances[end], distances[first])) {
                end++;
            }
            Iterator<Integer> pooled = dealt.subList(first, end).stream()
                    .flatMap(List::stream)
                    .sorted(Comparator.<Integer>comparingInt(gpu -> distances[first][gpu])
                            .thenComparingInt(gpu -> gpu))
                    .iterator();
            for (List<Integer> own : dealt.subList(first, end)) {
                result.add(Stream.generate(pooled::next)
                        .limit(own.size())
                        .sorted()
                        .map(gpus::get)
                        .toList());
            }
        }
        return result;
    }
}
