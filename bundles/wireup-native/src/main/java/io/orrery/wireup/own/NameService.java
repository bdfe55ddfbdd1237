package io.orrery.wireup.own;

import io.orrery.base.RawText;
import io.orrery.pmi.NativeMessage;
import io.orrery.support.Reasons;
import io.orrery.wireup.Universe;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** Passes a rank's requests about published names to the virtual machine, where all its jobs see them. */
final class NameService {
    private NameService() {}

    static void ask(Universe universe, NativeMessage request, Consumer<NativeMessage> reply) {
        String service = request.texts().get(0);
        CompletableFuture<NativeMessage> answer = switch (request.kind()) {
            case NativeMessage.LOOKUP ->
                universe.lookup(service, Duration.ZERO)
                        .thenApply(port -> port.map(
                                        bytes -> NativeMessage.ofTexts(NativeMessage.DONE, 0, RawText.decode(bytes)))
                                .orElse(NodeMessages.DONE));
            case NativeMessage.UNPUBLISH -> universe.unpublish(service).thenApply(known -> NodeMessages.DONE);
            default ->
                universe.publish(service, RawText.encode(request.texts().get(1)), false)
                        .thenApply(done -> NodeMessages.DONE);
        };
        var unused = answer.exceptionally(failure ->
                        NodeMessages.refusal(Reasons.of(Objects.requireNonNullElse(failure.getCause(), failure))))
                .thenAccept(reply);
    }
}
