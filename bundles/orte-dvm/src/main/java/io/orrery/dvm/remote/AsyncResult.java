package io.orrery.dvm.remote;

import io.orrery.support.json.JsonObject;
import java.util.concurrent.CompletableFuture;

/** The result of a method that returns a future. The DVM answers the call at once, and sends the result later as a notice. */
public final class AsyncResult {
    private AsyncResult() {}

    /** @param request the call that names the receiver */
    public static void tell(CompletableFuture<JsonObject> future, Peer peer, JsonObject request) {
        int receiver = request.integer("receiver");
        var unused = future.thenApply(value -> new JsonObject().put("value", value))
                .exceptionally(failure -> new JsonObject().put("failure", ExceptionJson.write(failure)))
                .thenAccept(outcome -> peer.tell(receiver, Message.of(outcome)));
    }

    public static void complete(CompletableFuture<JsonObject> future, Message notice) {
        JsonObject outcome = notice.json();
        if (outcome.has("failure")) {
            future.completeExceptionally(ExceptionJson.read(outcome.object("failure")));
        } else {
            future.complete(outcome.object("value"));
        }
    }
}
