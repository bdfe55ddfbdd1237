package io.orrery.api;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.OutputStream;
import org.osgi.annotation.versioning.ConsumerType;

/**
 * Where the ranks' output goes. A job writes from one thread at a time. A destination that blocks slows that job's
 * ranks; one that throws ends the job, with status 141 for a {@link java.nio.channels.ClosedChannelException}.
 */
public sealed interface Output {
    /** One of a rank's two output streams. */
    enum Channel {
        STDOUT,
        STDERR
    }

    /** Receives each rank's bytes in order, in pieces that need not be lines. The array is the sink's to keep. */
    @FunctionalInterface
    @ConsumerType
    interface Sink {
        void write(int rank, Channel channel, byte[] bytes) throws IOException;
    }

    /** Opens the stream for one channel of one rank. */
    @FunctionalInterface
    @ConsumerType
    interface Streams {
        OutputStream open(int rank, Channel channel) throws IOException;
    }

    /** Returns a destination that drops everything. */
    static Output discarded() {
        return JobSpec.DISCARDED;
    }

    /**
     * A stream of its own for each channel of each rank. It is opened at its first byte, and closed when the job ends.
     */
    record PerRank(Streams streams) implements Output {
        public PerRank {
            requireNonNull(streams, "streams");
        }
    }

    /** The bytes as they are, rank by rank. */
    record Raw(Sink sink) implements Output {
        public Raw {
            requireNonNull(sink, "sink");
        }
    }

    /**
     * Whole lines of all ranks, merged as {@code orrery run} prints them, with any tags, timestamps, XML and files
     * that the job's variables ask for. The streams are flushed, and never closed.
     *
     * @param err pass the same object as {@code out} if both lead to one place, so that their lines are not spliced
     * @param terminal whether each rank's standard output is a terminal, which makes C programs flush each line
     */
    record Merged(OutputStream out, OutputStream err, boolean terminal) implements Output {
        public Merged {
            requireNonNull(out, "out");
            requireNonNull(err, "err");
        }
    }
}
