package io.orrery.wireup.own;

import io.orrery.pmi.NativeMessage;
import io.orrery.wireup.WireupJob;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.function.Consumer;

/** The names that a job's ranks publish. The job's first node keeps them. */
final class NameService {
    private static final int KEEPER = 0;
    private static final int MAX_NAMES = 100_000;

    private final WireupJob job;
    private final Map<String, String> ports = new HashMap<>();

    /** The keeper answers each node in the order of its requests. */
    private final Queue<Consumer<NativeMessage>> waiting = new ArrayDeque<>();

    NameService(WireupJob job) {
        this.job = job;
    }

    void ask(NativeMessage request, Consumer<NativeMessage> reply) {
        waiting.add(reply);
        job.send(KEEPER, request.encode());
    }

    void onMessage(int node, NativeMessage message) {
        if (message.kind().equals(NativeMessage.DONE) || message.kind().equals(NativeMessage.REFUSED)) {
            waiting.remove().accept(message);
        } else {
            job.send(node, answer(message.kind(), message.texts()).encode());
        }
    }

    private NativeMessage answer(String kind, List<String> words) {
        String service = words.get(0);
        String port = ports.get(service);
        if (kind.equals(NativeMessage.LOOKUP)) {
            return port == null ? NodeMessages.DONE : NativeMessage.ofTexts(NativeMessage.DONE, 0, port);
        }
        if (kind.equals(NativeMessage.UNPUBLISH)) {
            ports.remove(service);
        } else if (port != null || ports.size() >= MAX_NAMES) {
            return NodeMessages.refusal(
                    port != null
                            ? "'" + service + "' is already published"
                            : "a job can publish " + MAX_NAMES + " names");
        } else {
            ports.put(service, words.get(1));
        }
        return NodeMessages.DONE;
    }
}
