package io.orrery.pmix.cnos;

import com.sun.jna.ptr.PointerByReference;
import io.orrery.linux.Signals;
import io.orrery.pmi.CLibrary;
import io.orrery.pmix.Connection;
import io.orrery.pmix.Identity;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/** Ranks and barriers through cnos. */
final class CnosConnection implements Connection {
    private static final int ALL_RANKS = -1;

    private final CLibrary cnos;
    private final Identity identity;

    CnosConnection(CLibrary cnos, int entryBytes) {
        this.cnos = cnos;
        int rank = cnos.status("cnos_get_rank");
        int size = cnos.status("cnos_get_size");
        var map = new PointerByReference();
        int entries = cnos.status("cnos_get_nidpid_map", map);
        if (entries <= 0 || entries < size) {
            throw CLibrary.failure("cnos_get_nidpid_map", entries);
        }
        IntUnaryOperator nidOf = peer -> map.getValue().getInt((long) peer * entryBytes);
        identity = new Identity(
                "1",
                rank,
                size,
                0,
                size,
                IntStream.range(0, size)
                        .filter(peer -> nidOf.applyAsInt(peer) == nidOf.applyAsInt(rank))
                        .boxed()
                        .toList(),
                Map.of());
        cnos.call("cnos_barrier");
    }

    @Override
    public Identity identity() {
        return identity;
    }

    @Override
    public Set<Ability> abilities() {
        return Set.of();
    }

    @Override
    public CompletableFuture<Void> fence(byte[] commit, BitSet ranks, boolean collect) {
        cnos.call("cnos_barrier");
        return CompletableFuture.completedFuture(null);
    }

    @Override
    public List<byte[]> fetch(int rank, int first) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void abort(int status, String message) {
        cnos.status("killrank", ALL_RANKS, Signals.KILL);
    }

    /** This barrier tells the launcher that the job is ending, so only closing may call it. */
    @Override
    public void close() {
        cnos.status("cnos_pm_barrier", 1);
    }
}
