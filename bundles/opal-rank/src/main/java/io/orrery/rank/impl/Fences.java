package io.orrery.rank.impl;

import static java.util.Objects.requireNonNull;

import io.orrery.base.ProblemException;
import io.orrery.mca.Settings;
import io.orrery.mca.ValueType;
import io.orrery.mca.Variable;
import io.orrery.pmi.Commits;
import io.orrery.pmix.Connection;
import io.orrery.pmix.Scope;
import io.orrery.rank.Rank;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** This rank's puts, and the fences that publish them. Safe from any thread. */
final class Fences {
    static final Variable<Boolean> COLLECT_DATA = Variable.of(
                    "pmix_base_collect_data",
                    ValueType.BOOL,
                    true,
                    "Whether a fence delivers the ranks' data. If not, it is fetched on demand, where the component can")
            .atLevel(4);

    /** The most that the encoding adds to a value. */
    private static final int PUT_OVERHEAD_BYTES = 3 * Rank.MAX_KEY_LENGTH + 16;

    private final Connection connection;
    private final Caller caller;
    private final boolean collect;
    private final Map<String, ByteBuffer> own = new HashMap<>();
    /** The last put of each scope and key, oldest first. */
    private final Map<String, Commits.Put> all = new LinkedHashMap<>();

    private final Map<String, Commits.Put> unpublished = new LinkedHashMap<>();

    /** The latest fence over each set of ranks; the empty set is the job. */
    private final Map<BitSet, CompletableFuture<Void>> latest = new HashMap<>();

    private final Map<BitSet, Long> counts = new HashMap<>();
    private long unpublishedBytes;

    Fences(Connection connection, Caller caller, Settings settings) {
        this.connection = connection;
        this.caller = caller;
        collect = settings.get(COLLECT_DATA) || !connection.abilities().contains(Connection.Ability.ON_DEMAND);
    }

    void put(Scope scope, String key, byte[] value) {
        put(scope, key, ByteBuffer.wrap(value.clone()));
    }

    /** Keeps the buffer, which wraps a whole array. */
    synchronized void put(Scope scope, String key, ByteBuffer value) {
        String slot = scope + " " + key;
        Commits.Put replaced = unpublished.get(slot);
        long bytes = unpublishedBytes
                + (scope == Scope.INTERNAL ? 0 : encodedBytes(value))
                - (replaced == null ? 0 : encodedBytes(replaced.value()));
        if (value.capacity() > Rank.MAX_VALUE_BYTES || bytes > Commits.MAX_BYTES) {
            throw new ProblemException(
                    "cannot put " + value.capacity() + " bytes under '" + key + "'",
                    "a value has at most " + (Rank.MAX_VALUE_BYTES >> 20) + " MiB, and all between two fences "
                            + (Commits.MAX_BYTES >> 20),
                    "split it over several fences");
        }
        unpublishedBytes = bytes;
        var put = new Commits.Put(scope, key, value);
        own.put(key, value);
        // Removing first moves it to the end: of one key's puts in several scopes, a peer keeps the last.
        all.remove(slot);
        all.put(slot, put);
        if (scope != Scope.INTERNAL) {
            unpublished.remove(slot);
            unpublished.put(slot, put);
        }
    }

    private static long encodedBytes(ByteBuffer value) {
        return (long) value.capacity() + PUT_OVERHEAD_BYTES;
    }

    /** Returns all that was ever put and still counts, in batches that each fit a fence beside a few small values. */
    synchronized List<List<Commits.Put>> allInBatches() {
        var batches = new ArrayList<List<Commits.Put>>();
        long room = 0;
        for (Commits.Put put : all.values()) {
            long bytes = encodedBytes(put.value());
            if (bytes > room) {
                batches.add(new ArrayList<>());
                room = Commits.MAX_BYTES - (1 << 20);
            }
            batches.get(batches.size() - 1).add(put);
            room -= bytes;
        }
        return batches;
    }

    synchronized Optional<ByteBuffer> own(String key) {
        return Optional.ofNullable(own.get(key));
    }

    synchronized CompletableFuture<Void> start(BitSet ranks) {
        byte[] commit = Commits.encode(unpublished.values());
        unpublished.clear();
        unpublishedBytes = 0;
        CompletableFuture<Void> earlier = latest.getOrDefault(ranks, CompletableFuture.completedFuture(null));
        CompletableFuture<Void> fence = caller.submit(() -> {
            earlier.join();
            return connection.fence(commit, ranks, collect);
        });
        latest.put(ranks, fence);
        counts.merge(ranks, 1L, Long::sum);
        return fence;
    }

    /** Waits for the fences that include a peer, and returns how many there have been. */
    long awaitSharedWith(int peer) {
        var pending = new ArrayList<CompletableFuture<Void>>();
        long shared = 0;
        synchronized (this) {
            for (Map.Entry<BitSet, Long> fences : counts.entrySet()) {
                if (fences.getKey().isEmpty() || fences.getKey().get(peer)) {
                    pending.add(requireNonNull(latest.get(fences.getKey())));
                    shared += fences.getValue();
                }
            }
        }
        pending.forEach(Caller::await);
        return shared;
    }
}
