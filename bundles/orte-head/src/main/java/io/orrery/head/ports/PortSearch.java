package io.orrery.head.ports;

import io.orrery.base.Problem;
import io.orrery.protocol.Order;
import io.orrery.protocol.PortRange;
import io.orrery.protocol.Report;
import io.orrery.support.NodeList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Consumer;

/**
 * Finds ports that are free on all nodes of a job, without I/O. In each round the nodes claim the candidates, and name
 * those that they cannot have. Later candidates are drawn at random, since two launchers that went through the range in
 * step could each win every port on some node and lose it on another.
 */
final class PortSearch {
    /** A port may have been refused only because another launcher was trying it. */
    private static final int SWEEPS = 3;

    /** Each candidate costs every node a descriptor for the length of a round. */
    private static final int MOST_EXTRA_CANDIDATES = 32;

    private final Report.PortsWanted wish;
    private final List<Integer> own;
    private final List<String> nodes;
    private final PortPool pool;
    private final Random random;
    private final Consumer<Order> broadcast;

    private final SortedSet<Integer> candidates = new TreeSet<>();

    /** What has come from the pool and not gone back. */
    private final Set<Integer> drawn = new HashSet<>();

    private final BitSet refusedInSweep = new BitSet();
    private final BitSet refusingNodes = new BitSet();
    private int awaited;
    private int extra;
    private int sweep = 1;

    /** @param own ports that the job holds already, which are tried first */
    PortSearch(
            Report.PortsWanted wish,
            List<Integer> own,
            List<String> nodes,
            PortPool pool,
            Random random,
            Consumer<Order> broadcast) {
        this.own = own;
        this.wish = wish;
        this.nodes = nodes;
        this.pool = pool;
        this.random = random;
        this.broadcast = broadcast;
    }

    void start() {
        candidates.addAll(own);
        nextRound();
    }

    void onClaimed(int node, List<Integer> refused) {
        for (int port : refused) {
            refusedInSweep.set(port);
            refusingNodes.set(node);
            candidates.remove(port);
        }
        if (--awaited > 0) {
            return;
        }
        if (candidates.size() < wish.count()) {
            giveBackAllButCandidates();
            extra = Math.min(2 * extra + 1, MOST_EXTRA_CANDIDATES);
            nextRound();
            return;
        }
        while (candidates.size() > wish.count()) {
            candidates.remove(candidates.last());
        }
        finish(Optional.empty());
    }

    private void nextRound() {
        drawMore();
        if (candidates.size() < wish.count() && !refusedInSweep.isEmpty() && sweep < SWEEPS) {
            sweep++;
            refusedInSweep.clear();
            // Starting again with no more than it needs leaves the rest to a launcher that competes.
            extra = 0;
            candidates.clear();
            giveBackAllButCandidates();
            candidates.addAll(own);
            drawMore();
        }
        if (candidates.size() < wish.count()) {
            Problem shortage = PortRange.shortage(describeShortage());
            candidates.clear();
            finish(Optional.of(shortage));
        } else {
            awaited = nodes.size();
            broadcast.accept(new Order.ClaimPorts(wish.job(), wish.purpose(), List.copyOf(candidates)));
        }
    }

    private void drawMore() {
        List<Integer> more = pool.draw(wish.count() + extra - candidates.size(), refusedInSweep, random);
        drawn.addAll(more);
        candidates.addAll(more);
    }

    private String describeShortage() {
        String cause = "it needs " + wish.count() + " of " + pool.range() + " for its " + wish.purpose()
                + ", and can have " + candidates.size();
        if (refusingNodes.isEmpty()) {
            return cause + " beside the other running jobs";
        }
        return cause + "; others are in use on "
                + NodeList.abridge(refusingNodes.stream().mapToObj(nodes::get).toList());
    }

    private void finish(Optional<Problem> failure) {
        giveBackAllButCandidates();
        broadcast.accept(new Order.UsePorts(wish.job(), wish.purpose(), List.copyOf(candidates), failure));
    }

    private void giveBackAllButCandidates() {
        pool.giveBack(drawn.stream().filter(port -> !candidates.contains(port)).toList());
        drawn.retainAll(candidates);
    }

    /** The job has ended. */
    void release() {
        candidates.clear();
        giveBackAllButCandidates();
    }
}
