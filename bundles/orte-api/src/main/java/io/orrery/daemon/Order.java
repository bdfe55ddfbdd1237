package io.orrery.daemon;

import java.nio.ByteBuffer;

/** A message from the head to the nodes of a job. */
public sealed interface Order {
    int job();

    /** Check that the job can start, and answer {@link Report.Prepared}. No rank starts until all nodes have. */
    record Prepare(int job, Launch launch) implements Order {}

    record Start(int job) implements Order {}

    /** All nodes have {@link Report.Drained}. Clean up, and answer {@link Report.Finished}. */
    record Release(int job) implements Order {}

    record Signal(int job, int signal) implements Order {}

    /** End the ranks: with SIGTERM and a grace period, or at once. */
    record Terminate(int job, boolean atOnce) implements Order {}

    /** More standard input. An empty buffer is its end. */
    record Input(int job, ByteBuffer bytes) implements Order {}

    /** Output of this {@linkplain Report.Wrote#cost cost} has been written, and as much more may be sent. */
    record OutputTaken(int job, int count) implements Order {}
}
