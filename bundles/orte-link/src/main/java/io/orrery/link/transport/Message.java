package io.orrery.link.transport;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a link carries as a whole. Messages keep their order within a lane. There is one lane for all control messages,
 * and each job has one of each other kind.
 *
 * @param job on whose behalf it travels; 0 for none
 * @param parts arrays that nobody changes, so that several links can share them
 */
public record Message(Kind kind, int job, List<byte[]> parts) {
    /** The most that one part may have. */
    public static final int MAX_PART_MEBIBYTES = 256;

    /** Which lane a message takes. */
    public enum Kind {
        /** Goes before all else. */
        CONTROL,
        /** Standard input and output, which the job's windows bound. */
        STREAMS,
        /** What wire-up components exchange. Nothing bounds it but the memory budget, so a receiver may refuse it. */
        DATA
    }

    record Lane(Kind kind, int job) {
        Lane {
            job = kind == Kind.CONTROL ? 0 : job;
        }

        // The generated ones would link method handles as each daemon starts.
        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Lane lane && kind == lane.kind && job == lane.job;
        }

        @Override
        public int hashCode() {
            return 31 * job + kind.hashCode();
        }
    }

    public static Message control(byte[] bytes) {
        return new Message(Kind.CONTROL, 0, List.of(bytes));
    }
}
