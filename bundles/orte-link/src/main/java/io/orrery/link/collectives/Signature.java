package io.orrery.link.collectives;

import java.util.BitSet;

/**
 * What identifies a collective: the processes that take part.
 *
 * @param channel keeps one protocol's collectives apart from another's
 * @param ranks empty for the whole job. Nobody may change it.
 */
public record Signature(int job, String channel, BitSet ranks) {
    /** Returns that of the allgather in which the same daemons tell each other where they listen. */
    Signature ofAddresses() {
        return new Signature(job, "\0" + channel, ranks);
    }
}
