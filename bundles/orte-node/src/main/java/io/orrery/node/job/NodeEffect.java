package io.orrery.node.job;

import io.orrery.linux.process.Child;
import io.orrery.protocol.Report;
import java.time.Duration;

/** What a {@link NodeJobMachine} wants done. Some name the event that must follow. */
public sealed interface NodeEffect {
    record Tell(Report report) implements NodeEffect {}

    /** {@link NodeJobMachine#onSpawned} follows. */
    record Spawn(RankRun run) implements NodeEffect {}

    /** The process is no longer wanted, and may be stuck before its program is loaded. */
    record AbortSpawn(RankRun run) implements NodeEffect {}

    record Signal(RankRun run, int signal) implements NodeEffect {}

    /** Tell the head and the components that a rank has ended for good. */
    record ReportExit(int rank, Child.Exit exit) implements NodeEffect {}

    /** Take the last of its output, and close its descriptors. {@link NodeJobMachine#onOutputEnded} follows. */
    record Disconnect(RankRun run) implements NodeEffect {}

    /** No head will take the output any more. */
    record DiscardOutput() implements NodeEffect {}

    /** Give back all that the job holds here. {@link NodeJobMachine#onCleanedUp} follows. */
    record CleanUp() implements NodeEffect {}

    /** Run an event of the machine later. */
    record After(Duration delay, Runnable event) implements NodeEffect {}
}
