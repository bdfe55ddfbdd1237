package io.orrery.support;

import java.util.BitSet;
import java.util.Locale;

/**
 * Where the kernel takes a rank's memory from.
 *
 * @param nodes NUMA nodes by the operating system's numbers
 */
public record MemoryPolicy(Mode mode, BitSet nodes) {
    public static final MemoryPolicy INHERITED = new MemoryPolicy(Mode.INHERITED, new BitSet());

    public enum Mode {
        /** As the launcher's. */
        INHERITED,
        /** From the first of the nodes while that has room. */
        PREFERRED,
        /** From these nodes only. */
        BOUND,
        INTERLEAVED,
        /** From the node of whichever CPU first touches a page. */
        FIRST_TOUCH
    }

    @Override
    public String toString() {
        return mode.name().toLowerCase(Locale.ROOT).replace('_', ' ')
                + (nodes.isEmpty() ? "" : " " + Ranges.format(nodes));
    }
}
