package io.orrery.placement.policy;

import io.orrery.mca.Variable;
import io.orrery.placement.hosts.RankLimit;
import io.orrery.support.ByteSize;
import io.orrery.support.VariableNames;

/**
 * The memory that a job asks for.
 *
 * @param perRank in bytes; 0 if it asks for none
 * @param takesTurns whether a rank waits for others to end, so that only those that run at one time count
 */
public record MemoryNeed(long perRank, boolean takesTurns) {
    static final MemoryNeed NONE = new MemoryNeed(0, false);
    static final Variable<ByteSize> PER_RANK = Variable.of(
                    VariableNames.RMAPS_BASE_MEMORY_PER_RANK,
                    ByteSize.TYPE,
                    ByteSize.ZERO,
                    "--memory: what each rank needs, which is counted against its node's memory")
            .atLevel(1);

    public boolean isStated() {
        return perRank > 0;
    }

    /** Returns how many ranks can run at one time in so many bytes. */
    public int ranksIn(long bytes) {
        return isStated() ? (int) Math.max(0, Math.min(RankLimit.MAX, bytes / perRank)) : RankLimit.MAX;
    }
}
