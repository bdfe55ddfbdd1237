package io.orrery.wireup.pmi;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.orrery.api.Program;
import io.orrery.base.RawText;
import io.orrery.pmi.PmiException;
import io.orrery.pmi.PmiMessage;
import io.orrery.support.Reasons;
import io.orrery.wireup.Universe;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** Spawning and the name service, as both versions of PMI need them. Their texts have a character for each byte. */
final class Dynamics {
    private static final int MAX_PROGRAMS = 1000;

    /** How a version words a result. */
    interface Replies {
        /** Nothing but success is told where the value is empty. */
        Effect.Reply done(String value);

        Effect.Reply failed(String reason);
    }

    /** One program of a spawn, and its MPI info. */
    record Spawned(Program program, Map<String, String> info) {}

    private Dynamics() {}

    static List<Effect> publish(String name, String port, Replies replies) {
        return consult(
                universe -> universe.publish(text(name), port.getBytes(ISO_8859_1), false)
                        .thenApply(done -> replies.done("")),
                replies);
    }

    static List<Effect> unpublish(String name, Replies replies) {
        return consult(
                universe -> universe.unpublish(text(name))
                        .thenApply(known -> known ? replies.done("") : replies.failed("service not found")),
                replies);
    }

    static List<Effect> lookUp(String name, Replies replies) {
        return consult(
                universe -> universe.lookup(text(name), Duration.ZERO)
                        .thenApply(port -> port.map(bytes -> replies.done(new String(bytes, ISO_8859_1)))
                                .orElse(replies.failed("service not found"))),
                replies);
    }

    /** The value is the new job's name. Its ranks find the pairs among their keys. */
    static List<Effect> spawn(List<Spawned> spawned, Map<String, String> pairs, Replies replies) {
        List<Program> programs = spawned.stream().map(Spawned::program).toList();
        List<Map<String, String>> info = spawned.stream().map(Spawned::info).toList();
        return consult(
                universe -> universe.spawn(programs, info, pairs, true).thenApply(child -> replies.done(child.name())),
                replies);
    }

    private static List<Effect> consult(Function<Universe, CompletableFuture<Effect.Reply>> question, Replies replies) {
        return List.of(new Effect.Consult(universe -> question.apply(universe)
                .exceptionally(failure ->
                        replies.failed(Reasons.of(Objects.requireNonNullElse(failure.getCause(), failure))))));
    }

    static Spawned program(List<String> command, int ranks, Map<String, String> info) throws PmiException {
        var texts = new LinkedHashMap<String, String>();
        info.forEach((key, value) -> texts.put(text(key), text(value)));
        try {
            return new Spawned(
                    Program.of(command.stream().map(Dynamics::text).toList()).withRanks(ranks), texts);
        } catch (IllegalArgumentException e) {
            throw new PmiException(String.valueOf(e.getMessage()));
        }
    }

    static void requireFewPrograms(int count) throws PmiException {
        if (count < 1 || count > MAX_PROGRAMS) {
            throw new PmiException("a spawn has " + count + " programs, and needs from 1 to " + MAX_PROGRAMS);
        }
    }

    /** Reads the fields {@code prefix + N}, of which another field has the count. */
    static List<String> numbered(PmiMessage request, String count, String prefix, int first) throws PmiException {
        var values = new ArrayList<String>();
        int size = request.fields().containsKey(count) ? request.requireInt(count) : 0;
        for (int i = 0; i < size; i++) {
            values.add(request.require(prefix + (first + i)));
        }
        return values;
    }

    static Map<String, String> pairs(PmiMessage request, String count, String keyPrefix, String valuePrefix)
            throws PmiException {
        var pairs = new LinkedHashMap<String, String>();
        for (String key : numbered(request, count, keyPrefix, 0)) {
            pairs.put(key, request.require(valuePrefix + pairs.size()));
        }
        return pairs;
    }

    private static String text(String bytes) {
        return RawText.decode(bytes.getBytes(ISO_8859_1));
    }
}
