package io.orrery.link.collectives;

import java.util.BitSet;
import org.jspecify.annotations.Nullable;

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

    // The generated ones would link method handles during a job's first fence, which takes each daemon 50 ms.
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Signature that
                && job == that.job
                && channel.equals(that.channel)
                && ranks.equals(that.ranks);
    }

    @Override
    public int hashCode() {
        return 31 * (31 * job + channel.hashCode()) + ranks.hashCode();
    }
}
