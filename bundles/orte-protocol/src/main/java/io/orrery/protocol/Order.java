package io.orrery.protocol;

import io.orrery.api.JobSpec;
import io.orrery.base.Problem;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** A message from the head to the nodes of a job. */
public sealed interface Order {
    int job();

    /**
     * Check that the job can start, and answer {@link Report.Prepared}. No rank starts until all nodes have.
     *
     * @param launch may block or throw, since a launch that has crossed a link loads its settings
     */
    record Prepare(int job, Supplier<Launch> launch) implements Order {}

    record Start(int job) implements Order {}

    /** All nodes have {@link Report.Drained}. Clean up, and answer {@link Report.Finished}. */
    record Release(int job) implements Order {}

    /** @param rank or {@link JobSpec#ALL_RANKS} */
    record Signal(int job, int rank, int signal) implements Order {}

    /** A signal for all ranks that the launcher may have had from Slurm. It begins their time to save their state. */
    record Warn(int job, int signal) implements Order {}

    /** The ranks get no more time to save their state, whichever signals have come or still do. */
    record EndCheckpoint(int job) implements Order {}

    /**
     * A rank has died, and the job goes on without it.
     *
     * @param name of the rank's own launch: this one, or another of the same job
     */
    record Died(int job, String name, int rank, int code, int signal) implements Order {}

    /** Answer {@link Report.Inspected}. */
    record Inspect(int job) implements Order {}

    /** Answer {@link Report.StacksTaken}, with the same round. */
    record TakeStacks(int job, int round) implements Order {}

    /** Start a debugger's daemon beside the ranks. It ends with the job. */
    record StartTool(int job, List<String> command) implements Order {}

    /** Claim these ports for a purpose, give up any others, and answer {@link Report.PortsClaimed}. */
    record ClaimPorts(int job, String purpose, List<Integer> ports) implements Order {}

    /** The end of a search that {@link Report.PortsWanted} began. All nodes hold these ports; give up any others. */
    record UsePorts(int job, String purpose, List<Integer> ports, Optional<Problem> failure) implements Order {}

    /** The reply to {@link Report.Asked}. */
    record Answered(int job, int token, Question.Answer answer) implements Order {}

    /** A message from a wire-up component of another job. */
    record Deliver(int job, String channel, ByteBuffer message) implements Order {}

    /**
     * One step of a hot swap, to be answered with {@link Report.Swapped}. It keeps its place among the launches, so
     * that
     * each job gets the same version on all nodes.
     *
     * @param subject the jar to install, or the name to remove
     */
    record Swap(Step step, ByteBuffer subject) implements Order {
        public enum Step {
            PREPARE_INSTALL,
            PREPARE_REMOVAL,
            COMMIT,
            ROLL_BACK
        }

        @Override
        public int job() {
            return 0;
        }
    }

    /** End the ranks: with SIGTERM and a grace period, or at once. */
    record Terminate(int job, boolean atOnce) implements Order {}

    /**
     * The next piece of a {@linkplain Preloading preloaded} file, between {@link Report.Prepared} and {@link Start}. Answer {@link Report.Stored}.
     *
     * @param name its path in the directory of the copies
     * @param mode its permissions, with its last piece; else -1
     * @param bytes wraps a whole array
     */
    record Store(int job, String name, int mode, ByteBuffer bytes) implements Order {}

    /** More standard input. An empty buffer is its end. */
    record Input(int job, ByteBuffer bytes) implements Order {}

    /** Output of this {@linkplain Report.Wrote#cost cost} has been written, and as much more may be sent. */
    record OutputTaken(int job, int count) implements Order {}
}
