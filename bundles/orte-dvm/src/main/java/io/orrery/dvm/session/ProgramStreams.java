package io.orrery.dvm.session;

import io.orrery.api.JobSpec;
import io.orrery.api.Output;
import io.orrery.base.ProblemException;
import io.orrery.dvm.remote.Message;
import io.orrery.dvm.remote.Peer;
import io.orrery.dvm.remote.StreamCall;
import io.orrery.support.Problems;
import io.orrery.support.json.JsonObject;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.ClosedChannelException;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicInteger;

/** Proxies for the streams of one job, which are in the connected program. A read or write blocks until the program has done it. */
final class ProgramStreams {
    /** A longer write travels in pieces. */
    private static final int MAX_PIECE_BYTES = 1 << 20;

    private final Peer peer;
    private final JsonObject description;
    private final int receiver;
    private final AtomicInteger lastStream = new AtomicInteger();

    ProgramStreams(Peer peer, JsonObject description) {
        this.peer = peer;
        this.description = description;
        receiver = description.integer("receiver");
    }

    void lendTo(JobSpec.Builder job) {
        if (description.has("input_rank")) {
            job.input(new Input(), description.integer("input_rank"));
        }
        boolean terminal = description.flag("terminal");
        var out = new Stream(0, Output.Channel.STDOUT);
        switch (description.constant("output", StreamCall.Shape.class)) {
            case NONE -> {}
            case RAW -> job.output(new Output.Raw((rank, channel, bytes) -> new Stream(rank, channel).write(bytes)));
            case PER_RANK -> job.output(new Output.PerRank(this::open));
            case MERGED -> job.output(new Output.Merged(out, new Stream(0, Output.Channel.STDERR), terminal));
            case MERGED_INTO_ONE -> job.output(new Output.Merged(out, out, terminal));
        }
    }

    /** Each stream gets a number of its own, since the tasks of an array have the same ranks. */
    private OutputStream open(int rank, Output.Channel channel) throws IOException {
        int stream = lastStream.incrementAndGet();
        await(call(new StreamCall(StreamCall.Action.OPEN, stream, channel, rank, new byte[0])));
        return new Stream(stream, channel);
    }

    private CompletableFuture<Message> call(StreamCall call) {
        return peer.call(receiver, call.encode());
    }

    private static Message await(CompletableFuture<Message> answer) throws IOException {
        try {
            return answer.join();
        } catch (CompletionException e) {
            if (e.getCause() instanceof Peer.GoneException) {
                throw new ClosedChannelException();
            }
            if (e.getCause() instanceof IOException failure) {
                throw failure;
            }
            throw new ProblemException(Problems.of(e));
        }
    }

    private final class Stream extends OutputStream {
        private final int number;
        private final Output.Channel channel;

        Stream(int number, Output.Channel channel) {
            this.number = number;
            this.channel = channel;
        }

        @Override
        public void write(int value) throws IOException {
            write(new byte[] {(byte) value});
        }

        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
            for (int done = 0; done < length; done += MAX_PIECE_BYTES) {
                byte[] piece =
                        Arrays.copyOfRange(bytes, offset + done, offset + Math.min(length, done + MAX_PIECE_BYTES));
                await(call(new StreamCall(StreamCall.Action.WRITE, number, channel, 0, piece)));
            }
        }

        @Override
        public void close() throws IOException {
            await(call(new StreamCall(StreamCall.Action.CLOSE, number, channel, 0, new byte[0])));
        }
    }

    /** Closing it ends a read, even if the program's own read never returns. */
    private final class Input extends InputStream {
        private boolean closed;
        private CompletableFuture<Message> reading = CompletableFuture.completedFuture(Message.EMPTY);

        @Override
        public int read() throws IOException {
            byte[] one = new byte[1];
            return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
        }

        @Override
        public int read(byte[] bytes, int offset, int length) throws IOException {
            if (length == 0) {
                return 0;
            }
            byte[] piece =
                    await(startReading(Math.min(length, MAX_PIECE_BYTES))).bytes();
            System.arraycopy(piece, 0, bytes, offset, piece.length);
            return piece.length == 0 ? -1 : piece.length;
        }

        private synchronized CompletableFuture<Message> startReading(int length) {
            reading = closed
                    ? CompletableFuture.completedFuture(Message.EMPTY)
                    : call(StreamCall.ofInput(StreamCall.Action.READ, length));
            return reading;
        }

        @Override
        public synchronized void close() {
            closed = true;
            reading.complete(Message.EMPTY);
            peer.tell(
                    receiver,
                    StreamCall.ofInput(StreamCall.Action.CLOSE_INPUT, 0).encode());
        }
    }
}
