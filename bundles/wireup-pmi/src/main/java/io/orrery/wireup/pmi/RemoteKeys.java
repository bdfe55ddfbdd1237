package io.orrery.wireup.pmi;

import static java.util.Objects.requireNonNull;

import io.orrery.pmi.PmiMessage;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What the nodes of a job tell each other of their keys. A barrier carries each {@code value}; or, on demand, only
 * its {@code owner}, which is sent one {@code fetch} when a rank here first asks.
 */
final class RemoteKeys {
    private final int node;
    private final KeyValueSpace keys;
    private final boolean onDemand;
    private final Map<String, Integer> ownerOf = new HashMap<>();
    private final Map<String, List<Function<@Nullable String, Effect>>> awaited = new HashMap<>();

    RemoteKeys(int node, KeyValueSpace keys, boolean onDemand) {
        this.node = node;
        this.keys = keys;
        this.onDemand = onDemand;
    }

    /** Returns this node's part in a barrier. */
    List<PmiMessage> contribution() {
        var messages = new ArrayList<PmiMessage>();
        keys.takeFresh()
                .forEach((key, value) -> messages.add(
                        onDemand ? PmiMessage.of("owner", "key", key, "node", node) : valueOf(key, value)));
        return messages;
    }

    /** Answers a rank, at once or when the value has been fetched. */
    List<Effect> get(String key, Function<@Nullable String, Effect> answer) {
        Integer owner = ownerOf.get(key);
        if (owner == null) {
            return List.of(answer.apply(keys.get(key)));
        }
        List<Function<@Nullable String, Effect>> answers = awaited.computeIfAbsent(key, first -> new ArrayList<>());
        answers.add(answer);
        return answers.size() > 1
                ? List.of()
                : List.of(new Effect.Send(owner, PmiMessage.of("fetch", "key", key, "node", node)));
    }

    List<Effect> onMessage(PmiMessage message) {
        String key = message.optional("key");
        if (message.command().equals("value")) {
            keys.merge(key, message.optional("value"));
            ownerOf.remove(key);
            return Objects.requireNonNullElse(awaited.remove(key), List.<Function<@Nullable String, Effect>>of())
                    .stream()
                    .map(answer -> answer.apply(keys.get(key)))
                    .toList();
        }
        int sender = Integer.parseInt(message.optional("node"));
        if (message.command().equals("fetch")) {
            return List.of(new Effect.Send(sender, valueOf(key, requireNonNull(keys.get(key)))));
        }
        if (sender != node) {
            ownerOf.put(key, sender);
        }
        return List.of();
    }

    private static PmiMessage valueOf(String key, String value) {
        return PmiMessage.of("value", "key", key, "value", value);
    }
}
