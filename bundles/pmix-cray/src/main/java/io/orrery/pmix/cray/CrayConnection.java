package io.orrery.pmix.cray;

import io.orrery.base.ProblemException;
import io.orrery.pmi.CLibrary;
import io.orrery.pmi.Pmi2Calls;
import io.orrery.pmix.Connection;
import io.orrery.pmix.Identity;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** A fence is two collectives. Cray's key-value space, which has about 128 bytes for a rank, is never used. */
final class CrayConnection implements Connection {
    /** The PMI rank, the job, the rank in it and a length. */
    private static final int RECORD_INTS = 4;

    private static final int HEADER_BYTES = 2 * Integer.BYTES;

    private final CLibrary library;
    private final Pmi2Calls pmi;
    private final Identity identity;
    private final Map<Integer, List<byte[]>> commits = new HashMap<>();

    CrayConnection(CLibrary library) {
        this.library = library;
        pmi = new Pmi2Calls(library);
        if (!pmi.isInitialized()) {
            pmi.init();
        }
        identity = pmi.identity(
                library.readInt("PMI_Get_rank"),
                library.readInt("PMI_Get_size"),
                library.readInt("PMI_Get_appnum"),
                library.readInt("PMI_Get_universe_size"));
    }

    @Override
    public Identity identity() {
        return identity;
    }

    @Override
    public Set<Ability> abilities() {
        return Set.of(Ability.DATA, Ability.NAME_SERVICE);
    }

    /** Neither collective returns in the order of the ranks, so each record and each piece names its own. */
    @Override
    public CompletableFuture<Void> fence(byte[] commit, BitSet ranks, boolean collect) {
        int rank = identity.rank();
        byte[] piece = ByteBuffer.allocate(HEADER_BYTES + commit.length)
                .putInt(rank)
                .putInt(commit.length)
                .put(commit)
                .array();
        int[] records = new int[RECORD_INTS * identity.size()];
        library.call(
                "PMI_Allgather",
                new int[] {rank, identity.job().hashCode(), rank, piece.length},
                records,
                RECORD_INTS * Integer.BYTES);
        int[] lengthByRank = new int[identity.size()];
        long total = 0;
        for (int at = 0; at < records.length; at += RECORD_INTS) {
            lengthByRank[records[at]] = records[at + 3];
            total += records[at + 3];
        }
        if (total > Integer.MAX_VALUE - HEADER_BYTES) {
            throw new ProblemException(
                    "cannot fence",
                    "the ranks have put " + total + " bytes, and Cray's library moves 2 GiB at most",
                    "split them over several fences");
        }
        ByteBuffer all = ByteBuffer.allocate((int) total);
        library.call("PMI_Allgatherv", piece, piece.length, all.array(), lengthByRank);
        while (all.hasRemaining()) {
            List<byte[]> ofPeer = commits.computeIfAbsent(all.getInt(), first -> new ArrayList<>());
            byte[] theirs = new byte[all.getInt()];
            all.get(theirs);
            ofPeer.add(theirs);
        }
        return CompletableFuture.completedFuture(null);
    }

    @Override
    public List<byte[]> fetch(int rank, int first) {
        List<byte[]> all = commits.getOrDefault(rank, List.of());
        return List.copyOf(all.subList(first, all.size()));
    }

    @Override
    public void publish(String service, String port) {
        pmi.publish(service, port);
    }

    @Override
    public Optional<String> lookup(String service) {
        return pmi.lookup(service);
    }

    @Override
    public void unpublish(String service) {
        pmi.unpublish(service);
    }

    @Override
    public void abort(int status, String message) {
        pmi.abort(status, message);
    }

    @Override
    public void close() {
        pmi.close();
    }
}
