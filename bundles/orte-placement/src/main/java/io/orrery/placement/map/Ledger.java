package io.orrery.placement.map;

import io.orrery.api.Plan;
import io.orrery.base.ProblemException;
import io.orrery.headline.Headline;
import io.orrery.placement.cluster.Cluster;
import io.orrery.placement.cluster.Layout;
import io.orrery.placement.cluster.NodeGpus;
import io.orrery.placement.cluster.Usage;
import io.orrery.placement.hosts.RankLimit;
import io.orrery.placement.policy.GpuPolicy;
import io.orrery.placement.policy.MemoryNeed;
import io.orrery.placement.policy.Policy;
import io.orrery.topo.CpuSet;
import io.orrery.topo.Level;
import io.orrery.topo.Topology;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The slots, CPUs, GPUs and memory of each node, while one job is being placed. A <em>unit</em> is one CPU of a slot. */
public final class Ledger {
    public final Cluster cluster;

    private final Policy policy;
    private final MemoryNeed need;
    private final Usage others;
    private final long[] taken;
    private final int[] ranks;
    /** Each kind of machine, cut down to the job's pool of CPUs. */
    private final Map<Topology, Topology> pooled = new HashMap<>();

    private final Map<Topology, NodeGpus> idleGpus = new HashMap<>();

    public Ledger(Cluster cluster, Policy policy, Usage others) {
        this.cluster = cluster;
        this.policy = policy;
        this.others = others;
        need = policy.resources().memoryNeed();

        taken = new long[cluster.nodes().size()];
        ranks = new int[taken.length];
    }

    public Plan.Node node(int node) {
        Plan.Node whole = cluster.nodes().get(node);
        if (policy.resources().cpuPool().isEmpty()) {
            return whole;
        }
        Topology machine = pooled.computeIfAbsent(
                whole.topology(), unseen -> unseen.allowing(pool(node).stream().reduce(CpuSet.EMPTY, CpuSet::union)));
        int cpus = cluster.layouts().of(machine, policy.cpuLevel(machine)).cpus.size();
        boolean stated = cluster.pool().hosts().get(node).slots() > 0;
        return new Plan.Node(
                whole.name(), stated ? whole.slots() : Math.min(whole.slots(), cpus), whole.maxSlots(), machine);
    }

    /** Returns the CPUs that the job's {@code --cpu-set} names on a node, in its order. */
    public List<CpuSet> pool(int node) {
        Plan.Node whole = cluster.nodes().get(node);
        Layout layout = cluster.layouts().of(whole.topology(), policy.cpuLevel(whole.topology()));
        var cpus = new ArrayList<CpuSet>();
        for (int index : policy.resources().cpuPool()) {
            if (index >= layout.cpus.size()) {
                throw new ProblemException(
                        Headline.CANNOT_USE.with(
                                layout.cpuLevel.keyword() + " " + index + " of the list of CPUs on " + whole.name()),
                        "it has " + layout.cpus.size() + " that may be used, numbered from 0",
                        "name what the node has; indexes are logical, and orrery plan --svg draws them");
            }
            cpus.add(layout.cpus.get(index));
        }
        return cpus;
    }

    public BitSet busyGpus(int node) {
        return others.gpusOn(node);
    }

    public NodeGpus gpus(int node) {
        boolean byTile = policy.resources().gpus().tiles();
        BitSet busy = busyGpus(node);
        Topology machine = cluster.nodes().get(node).topology();
        return busy.isEmpty()
                ? idleGpus.computeIfAbsent(machine, unseen -> new NodeGpus(unseen, byTile, busy))
                : new NodeGpus(machine, byTile, busy);
    }

    /** Returns how many more ranks the node's GPUs and memory allow. No oversubscription lifts this. */
    int roomInHardware(int node) {
        return Math.min(roomOnGpus(node), roomInMemory(node));
    }

    /** Returns the bytes that other jobs leave. */
    long freeMemory(int node) {
        return cluster.memory().get(node) - others.memoryOn(node);
    }

    /** Returns how many of this job's ranks can run at one time in the memory that other jobs leave. */
    private int ranksInMemory(int node) {
        return need.isStated() ? need.ranksIn(freeMemory(node)) : RankLimit.MAX;
    }

    /** Returns how many more ranks the node's memory allows. */
    int roomInMemory(int node) {
        int atOnce = ranksInMemory(node);
        return !need.isStated() || (need.takesTurns() && atOnce > 0)
                ? RankLimit.MAX
                : Math.max(0, atOnce - ranks[node]);
    }

    /** Returns the bytes that this job holds of a node. */
    public long memoryOn(int node) {
        return need.perRank()
                * (need.takesTurns() ? Math.min(ranks[node], Math.max(1, roomBefore(node))) : ranks[node]);
    }

    /** Returns how many more ranks the node's GPUs allow, and its cores where the job takes all that are free. */
    int roomOnGpus(int node) {
        GpuPolicy wanted = policy.resources().gpus();
        if (wanted.limitsRanks()) {
            return (int) Math.max(
                    0,
                    Math.min(RankLimit.MAX, wanted.ranksServedBy(gpus(node).free.size()) - ranks[node]));
        }
        boolean takenByOthers = wanted.dealing() == GpuPolicy.Dealing.ALL
                && others.unitsOn(node) > 0
                && ((gpus(node).free.isEmpty() && !gpus(node).all.isEmpty())
                        || busyCpus(node).containsAll(node(node).topology().allowed()));
        return takenByOthers ? 0 : RankLimit.MAX;
    }

    private int cpusPerSlot(int node) {
        return cluster.pool().cpusPerSlot(node);
    }

    /** Returns the units that one rank takes on a node. */
    public int cost(int node) {
        return policy.mapping().cpusPerRank() > 0 ? policy.mapping().cpusPerRank() : cpusPerSlot(node);
    }

    /** Returns the most that a rank of this job takes, on the nodes where it has any. */
    public int largestCost() {
        int largest = 1;
        for (int node = 0; node < ranks.length; node++) {
            largest = ranks[node] > 0 ? Math.max(largest, cost(node)) : largest;
        }
        return largest;
    }

    /** Returns how many more ranks fit in a node's slots, of which the program may use at most so many. */
    int room(int node, int slotLimit) {
        long free = (long) node(node).slots() * cpusPerSlot(node) - others.unitsOn(node) - taken[node];
        int most = need.takesTurns() && need.isStated()
                ? Math.min(roomInHardware(node), ranksInMemory(node) - ranks[node])
                : roomInHardware(node);
        return (int) Math.max(0, Math.min(most, Math.min(free, (long) slotLimit * cpusPerSlot(node)) / cost(node)));
    }

    /** Returns how many ranks fitted in a node's slots and memory before this job took any. */
    public int roomBefore(int node) {
        return (int) Math.max(
                0,
                Math.min(
                        ranksInMemory(node),
                        ((long) node(node).slots() * cpusPerSlot(node) - others.unitsOn(node)) / cost(node)));
    }

    /** Returns how many more ranks fit with oversubscription. */
    int roomAtMost(int node) {
        long free = (long) node(node).maxSlots() * cpusPerSlot(node) - others.unitsOn(node) - taken[node];
        return node(node).maxSlots() == 0
                ? roomInHardware(node)
                : (int) Math.max(0, Math.min(roomInHardware(node), free / cost(node)));
    }

    public void take(int node, int count) {
        taken[node] += (long) count * cost(node);
        ranks[node] += count;
    }

    public int ranksOn(int node) {
        return ranks[node];
    }

    public long unitsOn(int node) {
        return taken[node];
    }

    public boolean isUsed(int node) {
        return taken[node] + others.unitsOn(node) > 0;
    }

    public boolean isOversubscribed() {
        for (int node = 0; node < taken.length; node++) {
            if (taken[node] > 0
                    && taken[node] + others.unitsOn(node) > (long) node(node).slots() * cpusPerSlot(node)) {
                return true;
            }
        }
        return false;
    }

    public CpuSet busyCpus(int node) {
        return others.cpusOn(node);
    }

    public Layout layout(int node) {
        Topology machine = node(node).topology();
        Layout layout = cluster.layouts().of(machine, policy.cpuLevel(machine));
        // A scheduler that grants more CPUs than there are cores is counting hardware threads.
        long granted = (long) node(node).slots() * cpusPerSlot(node);
        boolean countsThreads = cpusPerSlot(node) > 1
                && granted > layout.cpus.size()
                && granted <= machine.allowed().size();
        return countsThreads ? cluster.layouts().of(machine, Level.HWTHREAD) : layout;
    }

    /** Returns the objects of a level on a node, of which there must be some. */
    public Layout.Tier tier(int node, Level level, String option) {
        Layout.Tier tier = layout(node).tier(level);
        if (tier.size() == 0) {
            throw new ProblemException(
                    Headline.CANNOT_USE.with(option + " " + level.keyword()),
                    node(node).name() + " has no " + level.keyword() + " that Orrery can see",
                    "name another object; orrery info --select topo shows whether hwloc is in use");
        }
        return tier;
    }
}
