package io.orrery.pmi;

import static java.util.Objects.requireNonNull;

import io.orrery.base.ProblemException;
import io.orrery.pmix.Connection;
import java.util.ArrayList;
import java.util.Base64;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/**
 * Commits over a PMI key-value space. Each is Base64 and a final dash, cut into values that are numbered on through
 * all fences. Base64 has no space or semicolon, at which launchers cut a value.
 */
public abstract class KvsConnection implements Connection {
    private static final String END = "-";

    /** For each peer, the number of its first chunk that has not been read, and how many commits that makes. */
    private final Map<Integer, int[]> progress = new HashMap<>();

    private int chunksWritten;
    private int fences;

    /** Returns the size of the buffer that holds a value and its NUL. */
    protected abstract int valueLimit();

    protected abstract void put(String key, String value);

    /** Makes all ranks' puts visible. */
    protected abstract void barrier();

    /** @throws ProblemException if the key is missing */
    protected abstract String get(String key);

    @Override
    public final CompletableFuture<Void> fence(byte[] commit, BitSet ranks, boolean collect) {
        String text = Base64.getEncoder().withoutPadding().encodeToString(commit) + END;
        for (int at = 0, size = valueLimit() - 1; at < text.length(); at += size) {
            put(keyOf(identity().rank(), chunksWritten++), text.substring(at, Math.min(text.length(), at + size)));
        }
        barrier();
        fences++;
        return CompletableFuture.completedFuture(null);
    }

    @Override
    public final List<byte[]> fetch(int rank, int first) {
        int[] read =
                first == 0 ? new int[2] : requireNonNull(progress.get(rank)).clone();
        var commits = new ArrayList<byte[]>();
        for (; read[1] < fences; read[1]++) {
            var text = new StringBuilder();
            for (String chunk = ""; !chunk.endsWith(END); text.append(chunk)) {
                chunk = get(keyOf(rank, read[0]++));
            }
            commits.add(Base64.getDecoder().decode(text.substring(0, text.length() - 1)));
        }
        progress.put(rank, read);
        return commits;
    }

    private static String keyOf(int rank, int chunk) {
        return rank + "-orrery-key" + chunk;
    }
}
