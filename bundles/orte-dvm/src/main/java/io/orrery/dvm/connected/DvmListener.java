package io.orrery.dvm.connected;

import io.orrery.api.DvmEvent;
import io.orrery.api.Subscription;
import io.orrery.base.Problem;
import io.orrery.dvm.remote.Call;
import io.orrery.dvm.remote.Message;
import io.orrery.dvm.remote.Peer;
import io.orrery.support.SerialExecutor;
import io.orrery.support.json.JsonObject;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Passes a DVM's events to one listener, in order. An event is acknowledged only after the listener has returned, so a slow listener holds the DVM's sender back. */
final class DvmListener implements Receiver, Subscription {
    private final Connection connection;
    private final int address;
    private final Executor thread;
    private volatile @Nullable Consumer<DvmEvent> listener;

    private DvmListener(Consumer<DvmEvent> listener, Connection connection) {
        this.listener = listener;
        this.connection = connection;
        address = connection.newAddress();
        thread = new SerialExecutor(connection.pool());
    }

    static Subscription subscribe(long since, Consumer<DvmEvent> listener, Connection connection) {
        var receiver = new DvmListener(listener, connection);
        connection.register(receiver.address, receiver);
        try {
            connection.call(
                    Call.FOLLOW_EVENTS, new JsonObject().put("since", since).put("receiver", receiver.address));
            return receiver;
        } catch (RuntimeException e) {
            receiver.close();
            throw e;
        }
    }

    @Override
    public void onMessage(Peer.Incoming event) {
        thread.execute(() -> {
            Consumer<DvmEvent> receiver = listener;
            try {
                if (receiver != null) {
                    receiver.accept(DvmEvent.fromJson(event.body().text()));
                }
            } finally {
                event.answer(Message.EMPTY);
            }
        });
    }

    @Override
    public void onDisconnected(Problem problem) {
        if (connection.wasClosedHere()) {
            listener = null;
        }
    }

    @Override
    public void close() {
        listener = null;
        connection.unsubscribe(address);
    }
}
