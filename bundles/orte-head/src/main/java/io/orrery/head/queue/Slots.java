package io.orrery.head.queue;

import io.orrery.api.NodeDetails;
import io.orrery.api.NodeStatus;
import io.orrery.base.ProblemException;
import io.orrery.head.nodes.Daemons;
import io.orrery.placement.Placer;
import io.orrery.placement.Request;
import io.orrery.placement.cluster.Cluster;
import io.orrery.placement.cluster.Placement;
import io.orrery.placement.cluster.Usage;
import java.util.ArrayList;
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

    private final Supplier<Cluster> cluster;
    private final Usage usage = new Usage();

    public Slots(Supplier<Cluster> cluster) {
        this.cluster = cluster;
    }

    /**
     * Returns nothing if the job must wait for others to end.
     *
     * @throws ProblemException if it can never fit
     */
    synchronized Optional<Grant> tryTake(Demand demand) {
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
        return Optional.of(grant(placement, demand.isStaged()));
    }

    /** @throws ProblemException if it does not fit beside the running jobs */
    public synchronized Grant take(Request request) {
        return grant(Placer.place(request, cluster.get(), usage), false);
    }

    private Grant grant(Placement placement, boolean staged) {
        var atOnce = new ArrayList<Integer>();
        for (Placement.Share share : placement.shares()) {
            atOnce.add(staged ? Math.max(1, share.room()) : Integer.MAX_VALUE);
        }
        usage.add(placement);
        return new Grant(placement, atOnce);
    }

    public synchronized void release(Grant grant) {
        usage.remove(grant.placement());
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
