package io.orrery.node.streams;

import io.orrery.linux.loop.Conduit;
import io.orrery.wireup.RankSetup;
import java.util.function.Consumer;

/** The node's end of a rank's wire-up socket. A rank that sends without reading is no longer read. */
public final class RankSocket implements RankSetup.Socket, Conduit.Listener {
    private static final int MAX_UNSENT_BYTES = 64 * 1024;

    private final Conduit conduit;
    private final Consumer<byte[]> receiver;

    public RankSocket(Conduits conduits, int fd, Consumer<byte[]> receiver) {
        this.receiver = receiver;
        conduit = conduits.open(fd, this);
        conduit.setReading(true);
    }

    @Override
    public void send(byte[] bytes) {
        conduit.send(bytes);
    }

    @Override
    public boolean wantsData() {
        return conduit.unsentBytes() < MAX_UNSENT_BYTES;
    }

    @Override
    public void onSent(int count) {
        conduit.setReading(true);
    }

    @Override
    public void onData(byte[] bytes) {
        receiver.accept(bytes);
    }

    void drain() {
        conduit.drain();
    }

    public void close() {
        conduit.close();
    }
}
