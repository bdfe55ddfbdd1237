package io.orrery.dvm.session;

import io.orrery.dvm.remote.Message;
import io.orrery.dvm.remote.Peer;
import io.orrery.support.json.JsonObject;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** Sends items to a receiver in the program, and blocks while too many are not acknowledged. For one thread at a time. */
final class ItemSender {
    private static final int WINDOW = 128;

    private final Peer peer;
    private final int receiver;
    private final Queue<CompletableFuture<Message>> untaken = new ArrayDeque<>();

    /** @param request the call that names the receiver */
    ItemSender(Peer peer, JsonObject request) {
        this.peer = peer;
        receiver = request.integer("receiver");
    }

    /** @throws CompletionException if the program wants no more */
    void send(Message item) {
        untaken.add(peer.call(receiver, item));
        if (untaken.size() > WINDOW) {
            untaken.remove().join();
        }
    }
}
