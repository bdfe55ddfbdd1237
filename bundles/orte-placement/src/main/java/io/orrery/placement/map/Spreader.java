package io.orrery.placement.map;

import io.orrery.base.ProblemException;
import io.orrery.headline.Headline;
import io.orrery.placement.hosts.HostFilter;
import io.orrery.placement.hosts.RankLimit;
import io.orrery.placement.policy.GpuPolicy;
import io.orrery.placement.policy.Mapping;
import io.orrery.placement.policy.MemoryNeed;
import io.orrery.placement.policy.Policy;
import io.orrery.support.ByteSize;
import io.orrery.support.Plural;
import io.orrery.topo.Topology;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** The first step of mapping: how many ranks of one program go on each of its nodes. */
public final class Spreader {
    private final Ledger ledger;
    private final Policy policy;
    private final int[] nodes;
    private final int[] room;
    private final int[] counts;
    private final List<HostFilter.Turn> listedTurns;

    /**
     * @param slotLimits by node, in the order in which nodes are filled
     * @param listedTurns as from {@link HostFilter#turns}
     */
    public Spreader(Ledger ledger, Policy policy, Map<Integer, Integer> slotLimits, List<HostFilter.Turn> listedTurns) {
        this.listedTurns = listedTurns.stream()
                .filter(turn -> slotLimits.containsKey(turn.node()))
                .toList();
        this.ledger = ledger;
        this.policy = policy;
        nodes = new int[slotLimits.size()];
        room = new int[nodes.length];
        counts = new int[nodes.length];
        int i = 0;
        for (Map.Entry<Integer, Integer> limit : slotLimits.entrySet()) {
            nodes[i] = limit.getKey();
            room[i++] = ledger.room(limit.getKey(), limit.getValue());
        }
    }

    /**
     * Returns the node of each rank. But for rounds, those of one node come together.
     *
     * @param wanted 0 to fill the slots, or the whole ppr pattern
     */
    public int[] spread(int wanted) {
        Mapping mapping = policy.mapping();
        requireGpus(nodes, Math.max(1, wanted));
        requireMemory(nodes, Math.max(1, wanted));
        if (mapping.kind() == Mapping.Kind.PPR || mapping.kind() == Mapping.Kind.GPU) {
            perObject(wanted, mapping);
            return toNodes();
        }
        if (mapping.kind() == Mapping.Kind.ROUND) {
            return check(rounds(wanted, mapping.perObject()), mapping.describe());
        }
        int size = RankLimit.check(wanted != 0 ? wanted : Math.max(1, sum(room)));
        int[] weights = new int[nodes.length];
        for (int i = 0; i < nodes.length; i++) {
            boolean spans = mapping.span() && mapping.kind() == Mapping.Kind.OBJECT;
            weights[i] = spans
                    ? ledger.tier(nodes[i], mapping.level(), "--map-by").size()
                    : mapping.span() || mapping.kind() == Mapping.Kind.NODE || mapping.kind() == Mapping.Kind.AUTO
                            ? 1
                            : RankLimit.MAX;
        }
        int excess = deal(size, weights, room);
        if (excess > 0 && !policy.oversubscribe()) {
            throw tooFewSlots(size);
        }
        if (excess > 0) {
            int[] most = new int[nodes.length];
            Arrays.setAll(most, i -> ledger.roomAtMost(nodes[i]));
            Arrays.setAll(weights, i -> weights[i] == RankLimit.MAX ? 1 : weights[i]);
            if (deal(excess, weights, most) > 0) {
                throw new ProblemException(
                        Headline.CANNOT_PLACE.with(size + " ranks"),
                        "max_slots allows only " + sum(most) + andMemory(most) + ", even with oversubscription",
                        "use -n " + sum(most) + ", raise max_slots, or add hosts");
            }
        }
        return toNodes();
    }

    private void requireGpus(int[] among, int ranks) {
        GpuPolicy wanted = policy.resources().gpus();
        if (!wanted.limitsRanks()) {
            return;
        }
        long fit = IntStream.of(among).mapToLong(ledger::roomOnGpus).sum();
        if (ranks > fit) {
            long free = IntStream.of(among)
                    .mapToLong(node -> ledger.gpus(node).free.size())
                    .sum();
            long needed = wanted.neededBy(
                    ranks + IntStream.of(among).mapToLong(ledger::ranksOn).sum());
            throw new ProblemException(
                    Headline.TOO_FEW_GPUS.with(Plural.of(ranks, "rank")),
                    "the job needs " + needed + ", and "
                            + (among.length == 1
                                    ? ledger.node(among[0]).name() + " has "
                                    : among.length + " nodes have ")
                            + free + (needed > free ? "" : ", but no rank can use those of two nodes"),
                    free == 0
                            ? "run on nodes that have some; if a variable such as CUDA_VISIBLE_DEVICES is set, its items are the node's GPUs"
                            : (fit > 0 ? "use -n " + fit + ", " : "")
                                    + "add hosts, or let ranks share with --ranks-per-gpu");
        }
    }

    private void requireMemory(int[] among, int ranks) {
        MemoryNeed need = policy.resources().memoryNeed();
        if (!need.isStated()) {
            return;
        }
        long fit = IntStream.of(among).mapToLong(ledger::roomInMemory).sum();
        if (ranks <= fit) {
            return;
        }
        int largest = IntStream.of(among)
                .boxed()
                .max(Comparator.comparingLong(ledger::freeMemory))
                .orElseThrow();
        String has = ledger.node(largest).name() + " has " + ByteSize.describe(ledger.freeMemory(largest));
        boolean hasEarlierRanks = IntStream.of(among).anyMatch(node -> ledger.ranksOn(node) > 0);
        throw new ProblemException(
                Headline.TOO_LITTLE_MEMORY.with(Plural.of(ranks, "rank") + " of " + ByteSize.describe(need.perRank())),
                (among.length == 1
                                ? has + ", which holds "
                                : "of " + among.length + " nodes, " + has + " and none has more; together they hold ")
                        + (fit == 0 ? "none" : fit)
                        + (hasEarlierRanks ? " beside the job's other ranks" : ""),
                (fit > 0 ? "use -n " + fit + ", " : "") + "ask for less --memory, or add hosts");
    }

    /** Names memory in a message, if that is what fills one of the nodes. */
    private String andMemory(int[] limits) {
        MemoryNeed need = policy.resources().memoryNeed();
        return need.isStated()
                        && IntStream.range(0, nodes.length).anyMatch(i -> limits[i] == ledger.roomInMemory(nodes[i]))
                ? ", with " + ByteSize.describe(need.perRank()) + " of memory for each"
                : "";
    }

    /** Checks a sequence of nodes against their slots, and returns it. */
    public int[] check(int[] sequence, String source) {
        var wanted = new HashMap<Integer, Integer>();
        for (int node : sequence) {
            wanted.merge(node, 1, Integer::sum);
        }
        for (int i = 0; i < nodes.length; i++) {
            requireRoom(i, wanted.getOrDefault(nodes[i], 0), source);
        }
        return sequence;
    }

    /** Gives each node its weight in ranks, round after round, passing over full ones. Returns how many are left. */
    private int deal(int size, int[] weights, int[] limits) {
        int left = size;
        int[] open = new int[nodes.length];
        Arrays.setAll(open, i -> i);
        for (int openCount = open.length; left > 0 && openCount > 0; ) {
            int stillOpen = 0;
            for (int at = 0; at < openCount; at++) {
                int i = open[at];
                int dealt = Math.max(0, Math.min(left, Math.min(weights[i], limits[i] - counts[i])));
                counts[i] += dealt;
                left -= dealt;
                if (counts[i] < limits[i]) {
                    open[stillOpen++] = i;
                }
            }
            openCount = stillOpen;
        }
        return left;
    }

    /** A later program goes on where the one before it stopped. */
    private int[] rounds(int wanted, int perNode) {
        var turns = new ArrayList<>(listedTurns);
        for (int i = 0; listedTurns.isEmpty() && i < nodes.length; i++) {
            turns.add(new HostFilter.Turn(
                    nodes[i], ledger.cluster.pool().hosts().get(nodes[i]).slots()));
        }
        int[] lengths = new int[turns.size()];
        Arrays.setAll(
                lengths,
                i -> perNode > 0
                        ? perNode
                        : Math.max(
                                1,
                                turns.get(i).slots() / ledger.cost(turns.get(i).node())));
        int[] result = new int[RankLimit.check(wanted != 0 ? wanted : sum(lengths))];
        int[] alreadyTaken = new int[ledger.cluster.nodes().size()];
        Arrays.setAll(alreadyTaken, ledger::ranksOn);
        for (int at = 0, turn = 0; at < result.length; turn = (turn + 1) % lengths.length) {
            int node = turns.get(turn).node();
            int skipped = Math.min(lengths[turn], alreadyTaken[node]);
            alreadyTaken[node] -= skipped;
            for (int place = skipped; place < lengths[turn] && at < result.length; place++) {
                result[at++] = node;
            }
        }
        return result;
    }

    private void perObject(int wanted, Mapping mapping) {
        int[] pattern = new int[nodes.length];
        Arrays.setAll(
                pattern,
                i -> mapping.kind() == Mapping.Kind.GPU
                        ? ledger.roomOnGpus(nodes[i])
                        : RankLimit.check((long) mapping.perObject()
                                * ledger.tier(nodes[i], mapping.level(), "--map-by")
                                        .size()));
        if (deal(wanted != 0 ? wanted : RankLimit.check(sum(pattern)), pattern, pattern) > 0) {
            throw new ProblemException(
                    Headline.CANNOT_PLACE.with(wanted + " ranks"),
                    mapping.describe() + " has places for " + sum(pattern) + " on " + nodeCount(),
                    "use -n " + sum(pattern) + ", raise the number in ppr, or add hosts");
        }
        for (int i = 0; i < nodes.length; i++) {
            requireRoom(i, counts[i], mapping.describe());
        }
    }

    private void requireRoom(int i, int count, String source) {
        requireGpus(new int[] {nodes[i]}, count);
        requireMemory(new int[] {nodes[i]}, count);
        int most = policy.oversubscribe() ? ledger.roomAtMost(nodes[i]) : room[i];
        if (count > most) {
            String name = ledger.node(nodes[i]).name();
            throw new ProblemException(
                    Headline.CANNOT_PLACE.with(count + " ranks on " + name + ", as " + source + " asks"),
                    (policy.oversubscribe() ? "its max_slots" : "its free slots") + " hold " + most
                            + eachTakes(nodes[i]),
                    policy.oversubscribe()
                            ? "raise its max_slots"
                            : "give it more slots, as in --host " + name + ":" + (long) count * ledger.cost(nodes[i])
                                    + ", or pass --oversubscribe");
        }
    }

    private ProblemException tooFewSlots(int size) {
        long fit = sum(room);
        String where = nodes.length == 1 ? ledger.node(nodes[0]).name() + " has" : nodeCount() + " have";
        Topology first = ledger.node(nodes[0]).topology();
        boolean threadsWouldHelp = ledger.cluster.pool().hosts().get(nodes[0]).slots() == 0
                && first.allowed().size() > ledger.node(nodes[0]).slots();
        return new ProblemException(
                Headline.CANNOT_PLACE.with(Plural.of(size, "rank")),
                where + " free slots for " + fit + eachTakes(nodes) + andMemory(room),
                (fit > 0 ? "use -n " + fit + ", " : "") + "add hosts or slots (--host NAME:N), or pass "
                        + (threadsWouldHelp ? "--use-hwthread-cpus or " : "") + "--oversubscribe");
    }

    /** Says nothing where that differs from node to node. */
    private String eachTakes(int... among) {
        int cost = ledger.cost(among[0]);
        return cost > 1 && Arrays.stream(among).allMatch(node -> ledger.cost(node) == cost)
                ? ", at " + cost + " CPUs a rank"
                : "";
    }

    private String nodeCount() {
        return Plural.of(nodes.length, "node");
    }

    private int[] toNodes() {
        int[] result = new int[(int) sum(counts)];
        for (int i = 0, at = 0; i < nodes.length; at += counts[i++]) {
            Arrays.fill(result, at, at + counts[i], nodes[i]);
        }
        return result;
    }

    private static long sum(int[] values) {
        long sum = 0;
        for (int value : values) {
            sum += value;
        }
        return sum;
    }
}
