package io.orrery.dvm.connected;

import io.orrery.dvm.remote.Message;
import io.orrery.dvm.remote.Peer;
import java.nio.channels.ClosedChannelException;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;

/** Hands the items of one call from the loop to the calling thread. Each is answered when it has been used, which lets the DVM send another. */
final class ItemQueue implements Receiver {
    private final Queue<Optional<Peer.Incoming>> items = new ConcurrentLinkedQueue<>();
    private final Semaphore available = new Semaphore(0);

    @Override
    public void onMessage(Peer.Incoming item) {
        add(Optional.of(item));
    }

    /** No item follows. */
    void end() {
        add(Optional.empty());
    }

    private void add(Optional<Peer.Incoming> item) {
        items.add(item);
        available.release();
    }

    /** Returns at the end. If the taker throws, the rest is refused, so that the DVM stops. */
    void drainTo(Consumer<Message> taker) {
        Optional<Peer.Incoming> item = next();
        try {
            for (; item.isPresent(); item = next()) {
                taker.accept(item.get().body());
                item.get().answer(Message.EMPTY);
            }
        } finally {
            for (; item.isPresent(); item = next()) {
                item.get().fail(new ClosedChannelException());
            }
        }
    }

    private Optional<Peer.Incoming> next() {
        available.acquireUninterruptibly();
        return items.remove();
    }
}
