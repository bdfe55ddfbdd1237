package io.orrery.pmix.own;

import io.orrery.base.ProblemException;
import io.orrery.linux.process.ThisProcess;
import io.orrery.pmix.Connection;
import io.orrery.pmix.Identity;
import java.util.BitSet;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** A job of one rank, with no launcher. */
final class AloneConnection implements Connection {
    private final Identity identity = new Identity("alone-" + ThisProcess.id(), 0, 1, 0, 1, List.of(0), Map.of());
    private final Map<String, String> names = new HashMap<>();

    @Override
    public Identity identity() {
        return identity;
    }

    @Override
    public Set<Ability> abilities() {
        return EnumSet.allOf(Ability.class);
    }

    @Override
    public CompletableFuture<Void> fence(byte[] commit, BitSet ranks, boolean collect) {
        return CompletableFuture.completedFuture(null);
    }

    @Override
    public List<byte[]> fetch(int rank, int first) {
        throw new IllegalArgumentException("there is no peer");
    }

    @Override
    public void publish(String service, String port) {
        if (names.putIfAbsent(service, port) != null) {
            throw new ProblemException("cannot publish '" + service + "'", "it is already published", "");
        }
    }

    @Override
    public Optional<String> lookup(String service) {
        return Optional.ofNullable(names.get(service));
    }

    @Override
    public void unpublish(String service) {
        names.remove(service);
    }

    /** There is nobody else to end, and only the program may end its own process. */
    @Override
    public void abort(int status, String message) {
        System.getLogger("io.orrery").log(System.Logger.Level.ERROR, "aborted with status " + status + ": " + message);
    }

    @Override
    public void close() {}
}
