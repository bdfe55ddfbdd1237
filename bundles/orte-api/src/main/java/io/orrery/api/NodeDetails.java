package io.orrery.api;

import java.util.OptionalLong;
import org.osgi.annotation.versioning.ProviderType;

/** A node of a virtual machine at one moment: where it stands, what it has, and what running jobs hold of that. */
@ProviderType
public interface NodeDetails {
    /** Only a node that is {@link #UP} gets jobs. Later releases may add states. */
    enum State {
        /** It takes jobs. */
        UP,
        /** It waits for its jobs to end, and will then be let go. */
        DRAINING,
        /** Its jobs have ended, but the virtual machine still needs it: the head runs there, or its daemon relays for other nodes. */
        DRAINED,
        /** It was drained, and its daemon has ended. */
        LEFT,
        /** Its daemon has died, or cannot be reached. */
        LOST,
        /** It is among the hosts, but has had no daemon, since {@code orte_max_vm_size} left it out. */
        UNUSED
    }

    /** Returns its name and slots, and why it gets no jobs. */
    NodeStatus status();

    State state();

    /** Returns how many bytes its jobs may ask for together, or nothing if that is not known. */
    OptionalLong memory();

    /** Returns the bytes that running jobs have {@linkplain PlacementSpec#withMemoryPerRank asked for}, whatever they really use. */
    long usedMemory();

    /** Returns how many GPUs it has, counting whole cards. */
    int gpus();

    /** Returns how many of its GPUs running jobs hold, in whole or in part. */
    int usedGpus();
}
