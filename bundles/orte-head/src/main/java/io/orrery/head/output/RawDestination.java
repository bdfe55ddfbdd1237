package io.orrery.head.output;

import io.orrery.api.Output;
import java.io.IOException;

/** The user's sink. It keeps the arrays, and needs neither opening nor finishing. */
record RawDestination(Output.Sink sink) implements Destination {
    @Override
    public void write(int rank, Output.Channel channel, byte[] bytes) throws IOException {
        if (bytes.length > 0) {
            sink.write(rank, channel, bytes);
        }
    }
}
