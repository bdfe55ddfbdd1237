package io.orrery.topo;

import io.orrery.base.ProblemException;
import io.orrery.mca.Framework;
import io.orrery.mca.Selectable;
import io.orrery.mca.Settings;
import java.nio.file.Path;
import java.util.Optional;
import org.osgi.annotation.versioning.ConsumerType;

/** Tells what hardware a machine has. */
@ConsumerType
public interface TopologySource extends Selectable {
    Framework<TopologySource> FRAMEWORK =
            new Framework<>("topo", TopologySource.class, Framework.Selects.ONE, "What hardware is this?");

    /**
     * Returns all of this machine, with the CPUs of the calling thread's affinity mask allowed.
     *
     * @throws ProblemException if that cannot be found out
     */
    Topology discover(Settings settings);

    /** As {@link #discover}, with its GPUs, numbered in PCI order, and its network cards. It may take long. */
    default Topology discoverWithDevices(Settings settings) {
        return discover(settings);
    }

    /** * Returns the machine that a file of hwloc XML describes, with its devices.
     *
     * @throws ProblemException if the file is bad, or this component cannot read one
     */
    Topology read(Path xml, Settings settings);

    /** Returns this machine with its devices as hwloc XML, if this component can. It may take long. */
    default Optional<String> describe(Settings settings) {
        return Optional.empty();
    }
}
