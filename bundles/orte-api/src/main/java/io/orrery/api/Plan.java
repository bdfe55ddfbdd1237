package io.orrery.api;

import io.orrery.topo.CpuSet;
import io.orrery.topo.Topology;
import java.util.BitSet;
import java.util.List;
import org.osgi.annotation.versioning.ProviderType;

/** Where each rank of a job runs, and on which CPUs. Immutable. */
@ProviderType
public interface Plan {
    /**
     * A node that the job may use.
     *
     * @param name as the user or the scheduler wrote it
     * @param maxSlots what not even oversubscription passes; 0 for no limit
     */
    record Node(String name, int slots, int maxSlots, Topology topology) {}

    /** Returns the nodes, those without a rank included. */
    List<Node> nodes();

    int size();

    /** Returns an index into {@link #nodes}. */
    int nodeOf(int rank);

    /** Returns an index into the job's programs. */
    int programOf(int rank);

    /** Returns the CPUs that the rank is bound to; none if it is unbound. */
    CpuSet cpusOf(int rank);

    /** Returns the {@linkplain io.orrery.topo.Device#name names} of the rank's own GPUs; a tile's is CARD.TILE. There are none unless the job asked. */
    default List<String> gpusOf(int rank) {
        return List.of();
    }

    /** Returns the operating system's numbers of the NUMA nodes that the rank takes its memory from; none if that is left open. */
    default BitSet memoryOf(int rank) {
        return new BitSet();
    }

    /** Returns the policies that were applied, defaults included, in words. */
    String policy();
}
