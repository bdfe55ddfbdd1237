package io.orrery.dvm.connected;

import static java.util.Objects.requireNonNull;

import io.orrery.api.JobSpec;
import io.orrery.api.Output;
import io.orrery.base.ProblemException;
import io.orrery.dvm.remote.Message;
import io.orrery.dvm.remote.Peer;
import io.orrery.dvm.remote.StreamCall;
import io.orrery.support.Problems;
import io.orrery.support.Reasons;
import io.orrery.support.SerialExecutor;
import io.orrery.support.json.JsonObject;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;

/** Reads and writes the streams of one job for the DVM. The output is written from one thread at a time, as a local job's is. */
final class JobStreams implements Receiver {
    private interface Step {
        Message run() throws IOException;
    }

    private final JobSpec spec;
    private final Connection connection;
    private final int address;
    private final Executor writer;
    private final AtomicBoolean inputClosed = new AtomicBoolean();

    /** The open streams of {@link Output.PerRank}. Confined to the writer. */
    private final Map<Integer, OutputStream> open = new HashMap<>();

    private JobStreams(JobSpec spec, Connection connection) {
        this.spec = spec;
        this.connection = connection;
        address = connection.newAddress();
        writer = new SerialExecutor(connection.pool());
    }

    static JobStreams lend(JobSpec spec, Connection connection) {
        var streams = new JobStreams(spec, connection);
        connection.register(streams.address, streams);
        return streams;
    }

    /** Returns what the DVM needs to make its proxies of the streams. */
    JsonObject describe() {
        return new JsonObject()
                .put("receiver", address)
                .put("input_rank", spec.input().isPresent() ? spec.inputRank() : null)
                .put("output", shapeOf(spec.output()))
                .put("terminal", spec.output() instanceof Output.Merged merged && merged.terminal());
    }

    private static StreamCall.Shape shapeOf(Output output) {
        if (output instanceof Output.Merged merged) {
            return merged.out() == merged.err() ? StreamCall.Shape.MERGED_INTO_ONE : StreamCall.Shape.MERGED;
        }
        if (output instanceof Output.PerRank) {
            return StreamCall.Shape.PER_RANK;
        }
        return output.equals(Output.discarded()) ? StreamCall.Shape.NONE : StreamCall.Shape.RAW;
    }

    @Override
    public void onMessage(Peer.Incoming message) {
        StreamCall call = StreamCall.decode(message.body());
        switch (call.action()) {
            case OPEN, WRITE, CLOSE -> writer.execute(() -> answer(message, () -> write(call)));
            case READ -> connection.pool().execute(() -> answer(message, () -> read(call.number())));
            case CLOSE_INPUT -> connection.pool().execute(this::closeInput);
        }
    }

    private static void answer(Peer.Incoming message, Step step) {
        try {
            message.answer(step.run());
        } catch (IOException | ProblemException e) {
            message.fail(e);
        } catch (RuntimeException | Error e) {
            message.fail(new IOException(e.toString()));
        }
    }

    private Message write(StreamCall call) throws IOException {
        if (spec.output() instanceof Output.Raw raw) {
            raw.sink().write(call.stream(), call.channel(), call.bytes());
        } else if (spec.output() instanceof Output.Merged merged) {
            write(call.channel() == Output.Channel.STDOUT ? merged.out() : merged.err(), call.bytes());
        } else if (call.action() == StreamCall.Action.OPEN) {
            open.put(call.stream(), ((Output.PerRank) spec.output()).streams().open(call.number(), call.channel()));
        } else if (call.action() == StreamCall.Action.WRITE) {
            write(requireNonNull(open.get(call.stream())), call.bytes());
        } else {
            requireNonNull(open.remove(call.stream())).close();
        }
        return Message.EMPTY;
    }

    private static void write(OutputStream out, byte[] bytes) throws IOException {
        out.write(bytes);
        out.flush();
    }

    private Message read(int most) throws IOException {
        byte[] bytes = new byte[most];
        int count = 0;
        while (count == 0) {
            count = spec.input().orElseThrow().read(bytes);
        }
        return count < 0 ? Message.EMPTY : Message.of(Arrays.copyOf(bytes, count));
    }

    /** Stops serving the streams and leaves them open, as for a job that was refused. */
    void withdraw() {
        connection.unregister(address);
    }

    /** Closes the streams that are still open, as they are if the DVM has died. */
    void close() {
        withdraw();
        connection.pool().execute(this::closeInput);
        writer.execute(() -> open.values().forEach(JobStreams::close));
    }

    private void closeInput() {
        if (!inputClosed.getAndSet(true)) {
            spec.input().ifPresent(JobStreams::close);
        }
    }

    private static void close(Closeable stream) {
        try {
            stream.close();
        } catch (IOException | RuntimeException e) {
            Problems.log("cannot close a job's stream: " + Reasons.of(e));
        }
    }
}
