package io.orrery.protocol;

import io.orrery.api.Inspection;
import io.orrery.api.JobComponent;
import io.orrery.api.Output;
import io.orrery.base.Problem;
import io.orrery.wireup.Wait;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A message from a node to the head. */
public sealed interface Report {
    int job();

    /**
     * @param used the components that the job has selected here
     * @param declined as in {@code wireup:pals}: those that are installed here, and say that this node has no use for them
     */
    record Prepared(int job, List<JobComponent> used, List<String> declined) implements Report {
        public Prepared(int job) {
            this(job, List.of(), List.of());
        }
    }

    /** One more {@link Order.Store} is written. */
    record Stored(int job) implements Report {}

    /** @param pids one for each of the ranks */
    record Started(int job, Numbers ranks, Numbers pids) implements Report {
        public Started(int job, int rank, int pid) {
            this(job, Numbers.of(rank), Numbers.of(pid));
        }
    }

    /** What a rank wrote. The buffer wraps a whole array. An empty one is the end of that stream. */
    record Wrote(int job, int rank, Output.Channel channel, ByteBuffer bytes) implements Report {
        /** Returns what it counts against the window: its size, and the memory that any message takes. */
        public int cost() {
            return bytes.capacity() + 256;
        }
    }

    /** So many bytes of input have reached every rank here that gets it. */
    record InputTaken(int job, int count) implements Report {}

    /**
     * No rank here takes input any more.
     *
     * @param read how many bytes of it a lone reader has read; 0 if all ranks get it, and when this is repeated
     */
    record InputClosed(int job, long read) implements Report {}

    /** Some rank here is now between joining and finalizing, or none is any more. */
    record Waiting(int job, boolean forPeers) implements Report {}

    /** The node has waited long in this fence over the whole job, counted from 1. */
    record StuckInFence(int job, int fence) implements Report {}

    /**
     * Ranks have ended in the same way. There are several only if that way {@linkplain #isClean is clean}.
     *
     * @param fences how many fences over the whole job their node had entered
     */
    record Exited(int job, Numbers ranks, int code, int signal, Inspection.Progress progress, int fences)
            implements Report {
        public Exited(int job, int rank, int code, int signal, Inspection.Progress progress, int fences) {
            this(job, Numbers.of(rank), code, signal, progress, fences);
        }

        // The generated ones would link method handles, which takes each daemon 20 ms.
        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Exited exit && parts().equals(exit.parts());
        }

        @Override
        public int hashCode() {
            return parts().hashCode();
        }

        private List<Object> parts() {
            return List.of(job, ranks, code, signal, progress, fences);
        }

        /** Returns the first of them, which stands for all in a message. */
        public int rank() {
            return ranks.get(0);
        }

        /** Returns whether they have exited with 0, and left no peer waiting for them to finalize. */
        public boolean isClean() {
            return code == 0 && signal == 0 && progress != Inspection.Progress.JOINED;
        }

        public Exited withRanks(Numbers others) {
            return new Exited(job, others, code, signal, progress, fences);
        }
    }

    /** A rank has failed, and is being started again. */
    record Restarting(int job, int rank, int code, int signal) implements Report {}

    /** The ranks here have had a signal that did not come from the head, and may be saving their state. */
    record Signalled(int job, int signal) implements Report {}

    /** Some rank has been blocked in one operation of the wire-up for long. */
    record Stalled(int job) implements Report {}

    record Inspected(int job, List<Inspection.RankState> ranks, List<Wait> waits) implements Report {}

    /** It may come from a daemon that only relays, and cover the ranks of any number of nodes. */
    record StacksTaken(int job, int round, RankStacks stacks) implements Report {}

    record Asked(int job, int token, Question question) implements Report {}

    /** Any number of the job's nodes may ask for one purpose. All nodes get {@link Order.UsePorts}, once. */
    record PortsWanted(int job, String purpose, int count) implements Report {}

    /** @param refused those that are in use here */
    record PortsClaimed(int job, String purpose, List<Integer> refused) implements Report {}

    record Swapped(Optional<Problem> failure) implements Report {
        @Override
        public int job() {
            return 0;
        }
    }

    record Warned(int job, String message) implements Report {}

    /** Text for the head's log, such as a component's stack trace. It may come after the job has ended. */
    record Logged(int job, String text) implements Report {}

    /** The ranks here are gone, and all their output has been sent. */
    record Drained(int job) implements Report {}

    record Aborted(int job, int rank, int status, String message) implements Report {}

    /** It may also come from a daemon that only relays the job's messages. */
    record Failed(int job, int status, Problem problem) implements Report {}

    /** Nothing of the job is left here. It stands for {@link Drained} too, if no rank was started. */
    record Finished(int job) implements Report {}
}
