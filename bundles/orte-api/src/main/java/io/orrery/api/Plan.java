package io.orrery.api;

import io.orrery.topo.CpuSet;
import io.orrery.topo.Topology;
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

    /** Returns the policies that were applied, defaults included, in words. */
    String policy();
}
