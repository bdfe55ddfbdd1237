package io.orrery.placement.devices;

import io.orrery.api.Plan;
import io.orrery.base.ProblemException;
import io.orrery.headline.Headline;
import io.orrery.placement.cluster.Layout;
import io.orrery.placement.cluster.NodeGpus;
import io.orrery.placement.policy.GpuPolicy;
import io.orrery.topo.CpuSet;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.Deque;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Chooses GPUs for the ranks of one node before those have CPUs. */
final class GpuChoice {
    private GpuChoice() {}

    /** Takes them in the order of their numbers. There must be enough. */
    static List<List<NodeGpus.Gpu>> byNumber(List<NodeGpus.Gpu> free, int ranks, GpuPolicy policy) {
        return IntStream.range(0, ranks)
                .map(rank -> rank / policy.ranksPerGpu() * policy.perRank())
                .mapToObj(first -> free.subList(first, first + policy.perRank()))
                .toList();
    }

    /** Takes them from all sites in turn, so that the ranks get as many cores as there are, and each rank's from one site if it can. */
    static List<List<NodeGpus.Gpu>> spread(Layout layout, List<NodeGpus.Gpu> free, int ranks, GpuPolicy policy) {
        Comparator<NodeGpus.Gpu> byPlace =
                Comparator.comparingInt(gpu -> firstCpuNear(layout, gpu.device().near()));
        var sites = new LinkedHashMap<CpuSet, Deque<NodeGpus.Gpu>>();
        free.stream()
                .sorted(byPlace)
                .forEach(gpu -> sites.computeIfAbsent(
                                Nearness.domainOf(layout, gpu.device()), first -> new ArrayDeque<>())
                        .add(gpu));
        long wanted = policy.neededBy(ranks) / policy.perRank();
        var hands = new ArrayList<List<NodeGpus.Gpu>>();
        for (int before = -1; before < hands.size(); ) {
            before = hands.size();
            for (Deque<NodeGpus.Gpu> site : sites.values()) {
                if (hands.size() < wanted && site.size() >= policy.perRank()) {
                    hands.add(Stream.generate(site::remove)
                            .limit(policy.perRank())
                            .toList());
                }
            }
        }
        Iterator<NodeGpus.Gpu> rest =
                sites.values().stream().flatMap(Deque::stream).toList().iterator();
        while (hands.size() < wanted) {
            hands.add(Stream.generate(rest::next).limit(policy.perRank()).toList());
        }
        hands.sort(Comparator.comparing(hand -> hand.get(0), byPlace));
        return IntStream.range(0, ranks)
                .mapToObj(rank -> hands.get((int) ((long) rank * hands.size() / ranks)))
                .toList();
    }

    static int firstCpuNear(Layout layout, CpuSet near) {
        return IntStream.range(0, layout.cpus.size())
                .filter(cpu -> layout.cpus.get(cpu).intersects(near))
                .findFirst()
                .orElse(layout.cpus.size());
    }

    /** @throws ProblemException naming an item that the node lacks, or that another job has */
    static List<List<NodeGpus.Gpu>> listed(Plan.Node node, BitSet busy, int ranks, GpuPolicy policy) {
        List<NodeGpus.Gpu> units = new NodeGpus(node.topology(), policy.tiles(), busy).all;
        List<NodeGpus.Gpu> cards = new NodeGpus(node.topology(), false, busy).all;
        List<NodeGpus.Gpu> tiles = new NodeGpus(node.topology(), true, busy).all;
        Function<String, NodeGpus.Gpu> find = item -> {
            int[] numbers =
                    Stream.of(item.split("\\.")).mapToInt(Integer::parseInt).toArray();
            List<NodeGpus.Gpu> among = numbers.length == 1 ? units : cards;
            String lack = numbers[0] >= among.size()
                    ? "it has " + among.size() + " GPUs, numbered from 0"
                    : numbers.length > 1
                                    && numbers[1]
                                            >= cards.get(numbers[0]).device().tiles()
                            ? "that GPU has " + cards.get(numbers[0]).device().tiles() + " tiles, numbered from 0"
                            : "";
            if (lack.isEmpty()) {
                NodeGpus.Gpu gpu = numbers.length == 1
                        ? units.get(numbers[0])
                        : tiles.get(cards.get(numbers[0]).tiles().nextSetBit(0) + numbers[1]);
                if (!gpu.tiles().intersects(busy)) {
                    return gpu;
                }
            }
            throw new ProblemException(
                    Headline.CANNOT_USE.with("the item " + item + " of " + policy.binding() + " on " + node.name()),
                    lack.isEmpty() ? "another job has that GPU" : lack,
                    "name what the node has; orrery plan --svg draws it");
        };
        List<List<String>> items = policy.binding().items();
        return IntStream.range(0, ranks)
                .mapToObj(rank ->
                        items.get(rank % items.size()).stream().map(find).toList())
                .toList();
    }
}
