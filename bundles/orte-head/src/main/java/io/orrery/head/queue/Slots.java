package io.orrery.head.queue;

import static java.util.Objects.requireNonNull;

import io.orrery.api.NodeDetails;
import io.orrery.api.NodeStatus;
import io.orrery.api.Plan;
import io.orrery.base.ProblemException;
import io.orrery.head.nodes.Daemons;
import io.orrery.placement.Placer;
import io.orrery.placement.Request;
import io.orrery.placement.cluster.Cluster;
import io.orrery.placement.cluster.Placement;
import io.orrery.placement.cluster.Usage;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Which job holds what of a virtual machine. Safe from any thread. */
public final class Slots {
    /**
     * What one launch holds.
     *
     * @param atOnce for each of its nodes, how many of its ranks may run at one time
     */
    public record Grant(Placement placement, List<Integer> atOnce) {}

    /** A placement that is held, and until when at most, in the queue's nanoseconds. */
    record Tenancy(Placement placement, long until) {
        static final long NO_LIMIT = Long.MAX_VALUE;
    }

    private final Supplier<Cluster> cluster;
    private final Usage usage = new Usage();
    private final IdentityHashMap<Grant, Tenancy> tenancies = new IdentityHashMap<>();

    public Slots(Supplier<Cluster> cluster) {
        this.cluster = cluster;
    }

    /**
     * Returns nothing if the job must wait for others to end.
     *
     * @throws ProblemException if it can never fit
     */
    synchronized Optional<Placement> find(Demand demand) {
        return find(demand, usage);
    }

    /** As {@link #find(Demand)}, if only these were held. */
    synchronized Optional<Placement> find(Demand demand, List<Tenancy> held) {
        var supposed = new Usage();
        held.forEach(tenancy -> supposed.add(tenancy.placement()));
        return find(demand, supposed);
    }

    private Optional<Placement> find(Demand demand, Usage usage) {
        Placement alone = demand.placementAlone(cluster.get());
        Placement placement;
        try {
            placement =
                    usage.isIdle() ? alone : Placer.place(demand.request().withSizesOf(alone), cluster.get(), usage);
        } catch (ProblemException mustWait) {
            return Optional.empty();
        }
        for (Placement.Share share : placement.shares()) {
            if (demand.isStaged() && share.room() == 0 && !usage.isIdle()) {
                return Optional.empty();
            }
        }
        return Optional.of(placement);
    }

    /** @throws ProblemException if it does not fit beside the running jobs */
    public synchronized Grant take(Request request) {
        return grant(Placer.place(request, cluster.get(), usage), false, Tenancy.NO_LIMIT);
    }

    synchronized Grant grant(Placement placement, boolean staged, long until) {
        var atOnce = new ArrayList<Integer>();
        for (Placement.Share share : placement.shares()) {
            atOnce.add(staged ? Math.max(1, share.room()) : Integer.MAX_VALUE);
        }
        usage.add(placement);
        var grant = new Grant(placement, atOnce);
        tenancies.put(grant, new Tenancy(placement, until));
        return grant;
    }

    /** Returns what is held, with what is given back first in front. */
    synchronized List<Tenancy> tenancies() {
        return tenancies.values().stream()
                .sorted(Comparator.comparingLong(Tenancy::until))
                .toList();
    }

    public int total() {
        int total = 0;
        for (Plan.Node node : cluster.get().nodes()) {
            total += node.slots();
        }
        return total;
    }

    public int freeSlots() {
        return nodes().stream()
                .mapToInt(node -> Math.max(0, node.slots() - node.usedSlots()))
                .sum();
    }

    public synchronized void release(Grant grant) {
        usage.remove(requireNonNull(tenancies.remove(grant)).placement());
    }

    /** Gives back what some ranks hold, unless it has been given back before. */
    public synchronized void releasePart(Grant grant, BitSet ranks) {
        Tenancy held = requireNonNull(tenancies.get(grant));
        Placement rest = grant.placement().holdingNothingFor(ranks);
        usage.remove(held.placement());
        usage.add(rest);
        tenancies.put(grant, new Tenancy(rest, held.until()));
    }

    public synchronized boolean isIdle() {
        return tenancies.isEmpty();
    }

    public synchronized boolean isInUse(int node) {
        return usage.unitsOn(node) > 0;
    }

    public synchronized List<NodeStatus> nodes() {
        Cluster now = cluster.get();
        return IntStream.range(0, now.nodes().size())
                .mapToObj(node -> NodeUse.statusOf(now, node, usage))
                .toList();
    }

    public synchronized List<NodeDetails> details(Daemons.Nodes now) {
        return IntStream.range(0, now.states().size())
                .<NodeDetails>mapToObj(
                        node -> NodeUse.of(now.cluster(), node, now.states().get(node), usage))
                .toList();
    }
}
