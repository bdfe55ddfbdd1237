package io.orrery.head.job;

import io.orrery.api.JobEvent;
import io.orrery.base.Problem;
import io.orrery.protocol.Order;
import java.time.Duration;
import java.util.List;

/** What a {@link JobMachine} wants done. Some name the event that must follow. */
public sealed interface JobEffect {
    /** What concerns one launch. */
    sealed interface OfWorld extends JobEffect {
        World world();
    }

    /** Send the launch to its nodes. */
    record Prepare(World world) implements OfWorld {}

    record Broadcast(World world, Order order) implements OfWorld {}

    /** {@link JobMachine#onOutputOpened} follows. */
    record OpenOutput(World world) implements OfWorld {}

    /** The ranks that get the input are running. */
    record StartInput(World world) implements OfWorld {}

    record NodeReached(World world, int node, Milestone milestone) implements OfWorld {}

    /** At {@link Milestone#FINISHED}, give back the launch's slots and names. */
    record AllReached(World world, Milestone milestone) implements OfWorld {}

    /** Tell the rank that asked for this launch that it has been called off. */
    record SpawnFailed(World world, Problem problem) implements OfWorld {}

    /** Tell the launch's nodes. The rank may belong to another launch of the job. */
    record AnnounceDeath(World world, Death death) implements OfWorld {}

    /** More ranks are in {@link Endings#hasGone}, and fences may be waiting for them. */
    record RanksGone(World world) implements OfWorld {}

    record Publish(JobEvent event) implements JobEffect {}

    /** The events of the ranks in one report. They are made only as they are read, so pass the list on whole. */
    record PublishEach(List<JobEvent> ofRanks) implements JobEffect {}

    /** A failure that came too late to decide the status. */
    record LaterFailure(Verdict verdict) implements JobEffect {}

    /** {@link JobMachine#onInspected} follows. */
    record Inspect() implements JobEffect {}

    /** Stop waiting for the reader of the output: at once, or if it stalls. */
    record AbandonOutput(boolean atOnce) implements JobEffect {}

    /** Write the last of the output. {@link JobMachine#onFlushed} follows. */
    record Flush() implements JobEffect {}

    /** Give back all that is left, and announce the result. It comes exactly once. */
    record End(Outcome outcome) implements JobEffect {}

    /** Run an event of the machine later. */
    record After(Duration delay, Runnable event) implements JobEffect {}
}
