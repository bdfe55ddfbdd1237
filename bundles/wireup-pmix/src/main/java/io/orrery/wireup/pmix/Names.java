package io.orrery.wireup.pmix;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.orrery.base.RawText;
import io.orrery.wireup.Universe;
import io.orrery.wireup.pmix.server.Control;
import io.orrery.wireup.pmix.server.Info;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/** Publishing and lookup. A string is stored as it is, so that the ranks of other protocols can read it. */
final class Names {
    private static final int FIRST_READ = 1;
    private static final Duration FOR_EVER = Duration.ofDays(10_000);
    /** Any other value follows a NUL, which no string has, and its type. */
    private static final int HEADER_BYTES = 2;

    /** Who has published a name is itself published, under the name with this in front. No rank's name has a NUL. */
    private static final String PUBLISHER = "\0by ";

    private final Universe universe;
    /** What each rank has published, which it can take back all at once. */
    private final Map<Integer, Set<String>> keysOf = new ConcurrentHashMap<>();

    Names(Universe universe) {
        this.universe = universe;
    }

    CompletableFuture<Control> publish(Control request) {
        List<Info> entries = request.info();
        boolean once = Info.find(entries, "pmix.persist")
                .filter(persistence -> persistence.number() == FIRST_READ)
                .isPresent();
        List<Info> values =
                entries.stream().filter(entry -> !entry.isDirective()).toList();
        if (!once) {
            values.forEach(entry -> keysOf.computeIfAbsent(request.rank(), first -> ConcurrentHashMap.newKeySet())
                    .add(entry.key()));
        }
        byte[] publisher = Info.encode(List.of(Info.proc("", request.namespace(), request.rank())));
        return all(values, entry -> {
                    // It goes first, for a lookup that waits. It fails only where the value does.
                    var unused = universe.publish(PUBLISHER + name(entry.key()), publisher, once);
                    return universe.publish(name(entry.key()), stored(entry), once);
                })
                .handle((done, failure) ->
                        request.answer(failure == null ? Status.SUCCESS : Status.DUPLICATE_KEY, new byte[0]));
    }

    CompletableFuture<Control> seek(Control request) {
        List<Info> entries = request.info();
        int seconds = Info.find(entries, "pmix.timeout").map(Info::number).orElse(0);
        Duration patience = Info.find(entries, "pmix.wait").isEmpty()
                ? Duration.ZERO
                : seconds > 0 ? Duration.ofSeconds(seconds) : FOR_EVER;
        return all(keys(request), key -> find(key, patience)).thenApply(values -> {
            List<Info> found = values.stream().flatMap(Optional::stream).toList();
            return request.answer(
                    !found.isEmpty() ? Status.SUCCESS : patience.isZero() ? Status.NOT_FOUND : Status.TIMEOUT,
                    Info.encode(found));
        });
    }

    private CompletableFuture<Optional<Info>> find(String key, Duration patience) {
        return universe.lookup(name(key), patience)
                .thenCompose(value -> value.isEmpty()
                        ? CompletableFuture.completedFuture(Optional.empty())
                        : universe.lookup(PUBLISHER + name(key), Duration.ZERO)
                                .thenApply(publisher -> Optional.of(restored(
                                        key,
                                        value.get(),
                                        publisher.map(Info::decode).orElse(List.of())))));
    }

    CompletableFuture<Control> unpublish(Control request) {
        Set<String> own = keysOf.getOrDefault(request.rank(), new HashSet<>());
        List<String> named = keys(request);
        List<String> keys = named.isEmpty() ? List.copyOf(own) : named;
        keys.forEach(own::remove);
        return all(keys, key -> {
                    var unused = universe.unpublish(PUBLISHER + name(key));
                    return universe.unpublish(name(key));
                })
                .thenApply(known -> request.answer(
                        named.isEmpty() || !known.contains(false) ? Status.SUCCESS : Status.NOT_FOUND, new byte[0]));
    }

    private static List<String> keys(Control request) {
        return request.info().stream()
                .filter(entry -> entry.key().equals("key"))
                .map(Info::text)
                .toList();
    }

    private static String name(String key) {
        return RawText.decode(key.getBytes(ISO_8859_1));
    }

    private static byte[] stored(Info entry) {
        return ((entry.type() == Info.STRING ? "" : "\0" + (char) entry.type()) + entry.text()).getBytes(ISO_8859_1);
    }

    private static Info restored(String key, byte[] stored, List<Info> publisher) {
        String text = new String(stored, ISO_8859_1);
        return stored.length < HEADER_BYTES || stored[0] != 0
                ? new Info(key, Info.STRING, 0, text, publisher)
                : new Info(key, stored[1], 0, text.substring(HEADER_BYTES), publisher);
    }

    static <T, R> CompletableFuture<List<R>> all(List<T> items, Function<T, CompletableFuture<R>> ask) {
        List<CompletableFuture<R>> answers = items.stream().map(ask).toList();
        return CompletableFuture.allOf(answers.toArray(CompletableFuture<?>[]::new))
                .thenApply(done -> answers.stream().map(CompletableFuture::join).toList());
    }
}
