package io.orrery.dvm.session;

import io.orrery.api.Subscription;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/** The listeners that a program has in the DVM, by their receivers. None outlives the connection. Safe from any thread. */
final class Subscriptions {
    private final Map<Integer, CompletableFuture<Subscription>> open = new ConcurrentHashMap<>();
    private volatile boolean closed;

    /** It stores a future, since the listener may get its last event, and be closed, before {@code subscribe} has returned. */
    void add(int receiver, Supplier<Subscription> subscribe) {
        var subscription = new CompletableFuture<Subscription>();
        open.put(receiver, subscription);
        try {
            subscription.complete(subscribe.get());
        } finally {
            if (closed || !subscription.isDone()) {
                close(receiver);
            }
        }
    }

    void close(int receiver) {
        CompletableFuture<Subscription> subscription = open.remove(receiver);
        if (subscription != null) {
            var unused = subscription.thenAccept(Subscription::close);
        }
    }

    void closeAll() {
        closed = true;
        open.keySet().forEach(this::close);
    }
}
