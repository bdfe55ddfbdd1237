package io.orrery.pmix.ext;

import io.orrery.pmix.Connection;
import io.orrery.pmix.Identity;
import io.orrery.support.Ranges;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/**
 * Commits as PMIx values, cut to fit the servers' stores. A peer may have been in fences without us, so at each fence
 * a rank also says, under a key that all its participants can name, how many commits it has made.
 */
final class PmixConnection implements Connection {
    private static final int PIECE_BYTES = 1 << 20;

    private final PmixCalls pmix;
    private final Identity identity;

    /** How many fences each set of ranks has had, with the set of the latest last. */
    private final Map<BitSet, Integer> fences = new LinkedHashMap<>();

    private int commits;

    PmixConnection(PmixCalls pmix) {
        this.pmix = pmix;
        int size = pmix.number(PmixCalls.WILDCARD, "pmix.job.size").orElse(0);
        List<Integer> neighbours = pmix.text(PmixCalls.WILDCARD, "pmix.lpeers")
                .map(list -> Ranges.parse(list, size).stream().boxed().toList())
                .orElse(List.of(pmix.rank));
        identity = new Identity(
                pmix.namespace,
                pmix.rank,
                size,
                pmix.number(pmix.rank, "pmix.appnum").orElse(0),
                pmix.number(PmixCalls.WILDCARD, "pmix.univ.size").orElse(0),
                neighbours,
                Map.of());
    }

    @Override
    public Identity identity() {
        return identity;
    }

    /** libpmix keeps the first data that it fetches of a peer, and would miss later puts: so nothing is on demand. */
    @Override
    public Set<Ability> abilities() {
        // Slurm's server hangs in a fence over some ranks, and has no name service.
        return identity.job().startsWith(ExternalPmix.SLURM_NAMESPACE)
                ? Set.of(Ability.DATA)
                : Set.of(Ability.DATA, Ability.OPEN_FENCES, Ability.NAME_SERVICE);
    }

    @Override
    public CompletableFuture<Void> fence(byte[] commit, BitSet ranks, boolean collect) {
        byte[] framed = ByteBuffer.allocate(Integer.BYTES + commit.length)
                .putInt(commit.length)
                .put(commit)
                .array();
        for (int at = 0; at < framed.length; at += PIECE_BYTES) {
            pmix.put(pieceKey(commits, at), Arrays.copyOfRange(framed, at, Math.min(framed.length, at + PIECE_BYTES)));
        }
        int count = Objects.requireNonNullElse(fences.remove(ranks), 0) + 1;
        fences.put(ranks, count);
        pmix.put(
                countKey(ranks, count),
                ByteBuffer.allocate(Integer.BYTES).putInt(++commits).array());
        return pmix.commitAndFence(
                ranks.isEmpty()
                        ? new int[] {PmixCalls.WILDCARD}
                        : ranks.stream().toArray());
    }

    @Override
    public List<byte[]> fetch(int rank, int first) {
        int end = fences.entrySet().stream()
                .filter(fence -> fence.getKey().isEmpty() || fence.getKey().get(rank))
                .mapToInt(fence -> ByteBuffer.wrap(pmix.bytes(rank, countKey(fence.getKey(), fence.getValue())))
                        .getInt())
                .max()
                .orElse(0);
        return IntStream.range(first, end)
                .mapToObj(index -> commitOf(rank, index))
                .toList();
    }

    private byte[] commitOf(int rank, int index) {
        ByteBuffer start = ByteBuffer.wrap(pmix.bytes(rank, pieceKey(index, 0)));
        ByteBuffer commit = ByteBuffer.allocate(start.getInt()).put(start);
        for (int at = PIECE_BYTES; commit.hasRemaining(); at += PIECE_BYTES) {
            commit.put(pmix.bytes(rank, pieceKey(index, at)));
        }
        byte[] bytes = new byte[commit.capacity()];
        commit.get(0, bytes);
        return bytes;
    }

    private static String pieceKey(int commit, int offset) {
        return "orrery.commit." + commit + "." + offset;
    }

    private static String countKey(BitSet ranks, int count) {
        return "orrery.fence." + UUID.nameUUIDFromBytes(ranks.toByteArray()) + "." + count;
    }

    @Override
    public void publish(String service, String port) {
        pmix.publish(service, port);
    }

    @Override
    public Optional<String> lookup(String service) {
        return pmix.lookup(service);
    }

    @Override
    public void unpublish(String service) {
        pmix.unpublish(service);
    }

    @Override
    public void abort(int status, String message) {
        pmix.abort(status, message);
    }

    @Override
    public void close() {
        pmix.close();
    }
}
