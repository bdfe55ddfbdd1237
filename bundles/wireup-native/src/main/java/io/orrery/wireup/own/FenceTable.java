package io.orrery.wireup.own;

import static java.util.Objects.requireNonNull;

import io.orrery.base.Problem;
import io.orrery.headline.Headline;
import io.orrery.pmi.Commits;
import io.orrery.pmi.NativeMessage;
import io.orrery.support.Ranges;
import io.orrery.wireup.Wait;
import io.orrery.wireup.WireupJob;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** The fences that ranks of this node are in, by the set of their ranks; the empty set is the job. */
final class FenceTable {
    /** With more than this from all nodes, the data would crowd the links, and is left to be fetched. */
    private static final int MAX_COLLECTED_BYTES = 16 << 20;

    private final WireupJob job;
    private final CommitStore store;
    private final Map<BitSet, SortedMap<Integer, Arrival>> gathering = new HashMap<>();
    /** Those that all ranks here have entered. */
    private final Map<BitSet, Set<Integer>> exchanging = new HashMap<>();

    private int wholeFencesDone;
    private final BitSet ended = new BitSet();

    /** @param commit the index of what the rank brought */
    private record Arrival(int commit, boolean collect, Consumer<NativeMessage> reply) {}

    FenceTable(WireupJob job, CommitStore store) {
        this.job = job;
        this.store = store;
    }

    void enter(int rank, BitSet ranks, byte[] commit, boolean collect, Consumer<NativeMessage> reply) {
        boolean valid = ranks.isEmpty()
                || (ranks.get(rank) && ranks.length() <= job.map().size());
        if (!valid
                || gathering.getOrDefault(ranks, Collections.emptySortedMap()).containsKey(rank)) {
            reply.accept(NodeMessages.refusal(
                    "rank " + rank + " cannot enter a fence over " + ranks + (valid ? " twice" : "")));
            return;
        }
        SortedMap<Integer, Arrival> arrivals = gathering.computeIfAbsent(ranks, first -> new TreeMap<>());
        arrivals.put(rank, new Arrival(store.count(rank), collect, reply));
        store.add(rank, store.count(rank), commit);
        if (missing(ranks).isEmpty()) {
            gathering.remove(ranks);
            exchanging.put(ranks, arrivals.keySet());
            job.allgather(ranks, contribution(arrivals), parts -> {
                exchanging.remove(ranks);
                wholeFencesDone += ranks.isEmpty() ? 1 : 0;
                complete(arrivals.values(), parts);
            });
        } else {
            failIfHopeless(ranks);
        }
    }

    /** Returns the ranks here that belong to a fence and have not come. */
    private BitSet missing(BitSet ranks) {
        var missing = new BitSet();
        Set<Integer> arrived = requireNonNull(gathering.get(ranks)).keySet();
        IntStream.of(job.map().ranksOn(job.node()))
                .filter(rank -> (ranks.isEmpty() || ranks.get(rank)) && !arrived.contains(rank))
                .forEach(missing::set);
        return missing;
    }

    /** Pairs of a rank and the index of its commit; then the commits, or none. */
    private byte[] contribution(SortedMap<Integer, Arrival> arrivals) {
        var numbers = new ArrayList<Integer>();
        var commits = new ArrayList<byte[]>();
        arrivals.forEach((rank, arrival) -> {
            numbers.addAll(List.of(rank, arrival.commit()));
            commits.add(store.commit(rank, arrival.commit()));
        });
        int nodes = job.map().nodes().size();
        boolean collect = nodes > 1
                && !job.fetchesOnDemand()
                && arrivals.values().stream().anyMatch(Arrival::collect)
                && commits.stream().mapToLong(commit -> commit.length).sum() <= MAX_COLLECTED_BYTES / nodes;
        return new NativeMessage(
                        NativeMessage.FENCE,
                        0,
                        numbers,
                        List.of(),
                        collect ? commits.stream().map(Commits::forOtherNodes).toList() : List.of())
                .encode();
    }

    private void complete(Collection<Arrival> arrivals, List<byte[]> parts) {
        for (byte[] bytes : parts) {
            NativeMessage part = NodeMessages.decode(bytes);
            for (int i = 0; 2 * i < part.numbers().size(); i++) {
                int rank = part.numbers().get(2 * i);
                int index = part.numbers().get(2 * i + 1);
                store.makeVisible(rank, index + 1);
                if (!part.blobs().isEmpty()) {
                    store.add(rank, index, part.blobs().get(i));
                }
            }
        }
        arrivals.forEach(arrival -> arrival.reply().accept(NodeMessages.DONE));
    }

    List<Wait> waits() {
        var entered = new HashMap<>(exchanging);
        gathering.forEach((ranks, arrivals) -> entered.put(ranks, arrivals.keySet()));
        var waits = new ArrayList<Wait>();
        entered.forEach((ranks, here) -> {
            var arrived = new BitSet();
            here.forEach(arrived::set);
            waits.add(
                    ranks.isEmpty()
                            ? Wait.forAll("fence " + (wholeFencesDone + 1), job.map(), arrived)
                            : new Wait("the fence over ranks " + Ranges.format(ranks), ranks, arrived));
        });
        return waits;
    }

    void onStarting(int rank) {
        ended.clear(rank);
    }

    void onEnded(int rank) {
        ended.set(rank);
        for (BitSet ranks : gathering.keySet()) {
            failIfHopeless(ranks);
        }
    }

    private void failIfHopeless(BitSet ranks) {
        BitSet gone = missing(ranks);
        gone.and(ended);
        if (!gone.isEmpty()) {
            job.fail(new Problem(
                    Headline.FENCE_STUCK.text(),
                    "rank " + Ranges.format(gone) + " on " + job.map().nodes().get(job.node())
                            + " has exited without entering it",
                    "make every rank call the same fences"));
        }
    }
}
