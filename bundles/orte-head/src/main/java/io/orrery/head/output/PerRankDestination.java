package io.orrery.head.output;

import io.orrery.api.Output;
import java.io.IOException;
import java.io.OutputStream;
import java.util.HashMap;
import java.util.Map;

/** Gives each channel of each rank a stream of the user's. */
final class PerRankDestination implements Destination {
    private record Source(int rank, Output.Channel channel) {}

    private final Output.Streams streams;
    private final Map<Source, OutputStream> open = new HashMap<>();

    PerRankDestination(Output.Streams streams) {
        this.streams = streams;
    }

    /** A stream stays open past its end, since a rank that is restarted goes on with it. */
    @Override
    public void write(int rank, Output.Channel channel, byte[] bytes) throws IOException {
        var source = new Source(rank, channel);
        OutputStream out = open.get(source);
        if (out == null) {
            out = streams.open(rank, channel);
            open.put(source, out);
        }
        out.write(bytes);
        out.flush();
    }

    @Override
    public void close() throws IOException {
        IOException failure = null;
        for (OutputStream out : open.values()) {
            try {
                out.close();
            } catch (IOException e) {
                failure = e;
            }
        }
        open.clear();
        if (failure != null) {
            throw failure;
        }
    }
}
