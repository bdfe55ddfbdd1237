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
 * What the nodes of a job tell each other of their keys. A barrier carries keys and values; or, on demand, only
 * the keys. Then a key's owner is sent one {@code fetch} when a rank here first asks, and answers with the {@code value}.
 */
final class RemoteKeys {
    private final int node;
    private final KeyValueSpace keys;
    private final boolean onDemand;
    private final Memory memory;
    private final Map<String, Integer> ownerOf = new HashMap<>();
    private final Map<String, List<Function<@Nullable String, Effect>>> awaited = new HashMap<>();

    RemoteKeys(int node, KeyValueSpace keys, boolean onDemand, Memory memory) {
        this.node = node;
        this.memory = memory;
        this.keys = keys;
        this.onDemand = onDemand;
    }

    /** Returns this node's part in a barrier. */
    byte[] contribution() {
        return keys.takeFresh(node, !onDemand);
    }

    /** Takes any node's part in a barrier. */
    void onContribution(byte[] block) {
        int owner = PairBlock.nodeOf(block);
        if (!onDemand) {
            keys.merge(block);
        } else if (owner != node) {
            PairBlock.forEach(block, (key, offset, length) -> {
                if (ownerOf.put(key, owner) == null) {
                    memory.hold(costOf(key));
                }
            });
        }
    }

    private static long costOf(String key) {
        return (long) key.length() + KeyValueSpace.ENTRY_OVERHEAD_BYTES;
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
            if (ownerOf.remove(key) != null) {
                memory.release(costOf(key));
            }
            return Objects.requireNonNullElse(awaited.remove(key), List.<Function<@Nullable String, Effect>>of())
                    .stream()
                    .map(answer -> answer.apply(keys.get(key)))
                    .toList();
        }
        int sender = Integer.parseInt(message.optional("node"));
        return List.of(
                new Effect.Send(sender, PmiMessage.of("value", "key", key, "value", requireNonNull(keys.get(key)))));
    }
}
