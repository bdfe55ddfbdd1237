package io.orrery.head.output;

import io.orrery.api.Output;
import io.orrery.base.ProblemException;
import io.orrery.head.job.Roster;
import io.orrery.mca.Settings;
import io.orrery.support.MemoryBudget;
import java.io.IOException;

/** Where one job's output goes. It may block, and is called from one thread at a time. */
public interface Destination {
    /** @throws ProblemException if the job's variables ask for something invalid */
    static Destination of(Output output, Roster roster, Settings settings, JobFiles files, MemoryBudget memory) {
        return output instanceof Output.Merged merged
                ? new MergedDestination(roster, merged, settings, files, memory)
                : output instanceof Output.PerRank perRank
                        ? new PerRankDestination(perRank.streams())
                        : new RawDestination(((Output.Raw) output).sink());
    }
    /** Returns whether {@link #open} creates or writes anything. If not, it may come as late as the first write, or never. Safe from any thread. */
    default boolean opensVisibly() {
        return false;
    }

    /** Creates files, once it is known that these ranks can start. */
    default void open(Roster.Group ranks) throws IOException {}

    /** Takes a piece of a stream; an empty one is its end. */
    void write(int rank, Output.Channel channel, byte[] bytes) throws IOException;

    /** Prints a report that the user asked for. */
    default void report(Output.Channel channel, String text) throws IOException {}

    /** Returns whether something is held back that {@link #tick} may show later. */
    default boolean isHolding() {
        return false;
    }

    default void tick() throws IOException {}

    /** Writes all that is held back. */
    default void finish() throws IOException {}

    /** Closes files, whether or not writing has failed. */
    default void close() throws IOException {}
}
