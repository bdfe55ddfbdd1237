package io.orrery.ras;

import io.orrery.base.ProblemException;
import io.orrery.mca.Framework;
import io.orrery.mca.Selectable;
import io.orrery.mca.Settings;
import java.util.Map;
import org.osgi.annotation.versioning.ConsumerType;

/** A batch system, as seen from inside one of its jobs. */
@ConsumerType
public interface AllocationSource extends Selectable {
    Framework<AllocationSource> FRAMEWORK = new Framework<>(
            "ras", AllocationSource.class, Framework.Selects.ONE, "Which nodes did the scheduler give us?");

    /**
     * Reads the allocation.
     *
     * @throws ProblemException if it is malformed. Running on this node alone would hide that.
     */
    Allocation allocation(Settings settings);

    /** Returns, by host name, the nodes on which a slot has more or fewer CPUs than {@link Allocation#cpusPerSlot}. */
    default Map<String, Integer> cpusPerSlotByNode(Settings settings) {
        return Map.of();
    }

    /** Returns, by host name, the bytes of memory that the job was granted. A node that is left out has no limit but its own. */
    default Map<String, Long> memoryByNode(Settings settings) {
        return Map.of();
    }
}
