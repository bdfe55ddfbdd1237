package io.orrery.placement.bind;

import io.orrery.base.ProblemException;
import io.orrery.headline.Headline;
import io.orrery.placement.cluster.Layout;
import io.orrery.placement.map.Ledger;
import io.orrery.placement.policy.Binding;
import io.orrery.placement.policy.CpuPattern;
import io.orrery.topo.CpuSet;
import io.orrery.topo.Level;
import io.orrery.topo.Topology;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Gives the ranks of one node their CPUs by another launcher's pattern. */
public final class PatternBinder {
    private final Ledger ledger;
    private final int node;
    private final int ranks;
    /** With only the CPUs that no other job is bound to. */
    private final Topology free;

    private PatternBinder(Ledger ledger, int node) {
        this.ledger = ledger;
        this.node = node;
        ranks = ledger.ranksOn(node);
        Topology machine = ledger.node(node).topology();
        free = machine.allowing(machine.allowed().minus(ledger.busyCpus(node)));
    }

    /**
     * Returns the CPUs of each local rank.
     *
     * @throws ProblemException naming the item that this node cannot serve
     */
    public static List<CpuSet> bind(Ledger ledger, int node, Binding binding) {
        try {
            var binder = new PatternBinder(ledger, node);
            if (binder.free.allowed().isEmpty()) {
                throw new IllegalArgumentException("other jobs are bound to all its CPUs");
            }
            return IntStream.range(0, binder.ranks)
                    .mapToObj(binder.ruleOf(binding.pattern().orElseThrow()))
                    .toList();
        } catch (IllegalArgumentException e) {
            throw new ProblemException(
                    Headline.CANNOT_BIND.with(
                            "by " + binding + " on " + ledger.node(node).name()),
                    String.valueOf(e.getMessage()),
                    "name what the node has; orrery plan --svg draws it");
        }
    }

    private IntFunction<CpuSet> ruleOf(CpuPattern pattern) {
        if (pattern instanceof CpuPattern.Hydra hydra) {
            return new HydraBinding(free, hydra)::cpusOf;
        }
        if (pattern instanceof CpuPattern.Listed listed) {
            return rank -> rank < listed.items().size() || listed.wraps()
                    ? checked(CpuSet.of(listed.items().get(rank % listed.items().size())), rank)
                    : CpuSet.EMPTY;
        }
        if (pattern instanceof CpuPattern.Ordered) {
            List<CpuSet> pool = ledger.pool(node);
            if ((long) ranks * ledger.cost(node) > pool.size()) {
                throw new IllegalArgumentException("its " + ranks + " ranks need " + (long) ranks * ledger.cost(node)
                        + " CPUs, and --cpu-list names " + pool.size());
            }
            return rank -> checked(chunk(pool, rank, ledger.cost(node)), rank);
        }
        if (pattern instanceof CpuPattern.Objects objects) {
            List<CpuSet> inOrder = lineUp(objects.level(), objects.order());
            return rank -> objects.whole()
                    ? chunk(inOrder, rank, 1)
                    : CpuSet.parse(
                            Integer.toString(chunk(inOrder, rank, 1).toBitSet().nextSetBit(0)));
        }
        if (pattern instanceof CpuPattern.Domains domains) {
            List<CpuSet> threads = lineUp(Level.HWTHREAD, domains.order());
            int size =
                    Math.min(threads.size(), domains.size() > 0 ? domains.size() : Math.max(1, threads.size() / ranks));
            return rank -> chunk(threads, rank % (threads.size() / size), size);
        }
        List<CpuSet> rising = lineUp(Level.HWTHREAD, CpuPattern.Order.PLATFORM);
        if (ledger.cost(node) > rising.size()) {
            throw new IllegalArgumentException(
                    "each rank needs " + ledger.cost(node) + " CPUs, and it has " + rising.size() + " free");
        }
        return rank -> chunk(rising, rank, ledger.cost(node));
    }

    private CpuSet checked(CpuSet cpus, int rank) {
        CpuSet allowed = ledger.node(node).topology().allowed();
        if (!allowed.containsAll(cpus)) {
            throw new IllegalArgumentException("the item " + cpus + ", for local rank " + rank + ", names CPU "
                    + cpus.minus(allowed) + ", and only " + allowed + " may be used there");
        }
        if (!free.allowed().containsAll(cpus)) {
            throw new IllegalArgumentException("another job is bound to some of the CPUs " + cpus);
        }
        return cpus;
    }

    /** Returns the so-manieth run of this length, wrapping around. */
    private static CpuSet chunk(List<CpuSet> line, int index, int length) {
        return IntStream.range(0, length)
                .mapToObj(step -> line.get((int) (((long) index * length + step) % line.size())))
                .reduce(CpuSet.EMPTY, CpuSet::union);
    }

    private List<CpuSet> lineUp(Level level, CpuPattern.Order order) {
        List<CpuSet> objects =
                Layout.usable(free, level == Level.CORE && free.objects(level).isEmpty() ? Level.HWTHREAD : level);
        if (objects.isEmpty()) {
            throw new IllegalArgumentException("it has no " + level.keyword() + " that Orrery can see");
        }
        return switch (order) {
            case COMPACT -> objects;
            case PLATFORM ->
                objects.stream()
                        .sorted(Comparator.comparingInt(cpus -> cpus.toBitSet().nextSetBit(0)))
                        .toList();
            case SCATTER -> scatter(objects, List.of(Level.SOCKET, Level.NUMA, Level.L3CACHE, Level.CORE));
        };
    }

    /** Takes one from each object of the first level in turn, each of which has scattered its own over the next. */
    private List<CpuSet> scatter(List<CpuSet> objects, List<Level> levels) {
        if (levels.isEmpty()) {
            return objects;
        }
        List<List<CpuSet>> hands = objects.stream()
                .collect(Collectors.groupingBy(
                        cpus -> free.indexesOf(levels.get(0), cpus).nextSetBit(0),
                        LinkedHashMap::new,
                        Collectors.toList()))
                .values()
                .stream()
                .map(hand -> scatter(hand, levels.subList(1, levels.size())))
                .toList();
        var line = new ArrayList<CpuSet>();
        for (int turn = 0; line.size() < objects.size(); turn++) {
            for (List<CpuSet> hand : hands) {
                if (turn < hand.size()) {
                    line.add(hand.get(turn));
                }
            }
        }
        return line;
    }
}
