package io.orrery.pmi;

import io.orrery.base.ProblemException;
import io.orrery.pmix.Scope;
import io.orrery.support.Reasons;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/** The format of a commit: for each put its scope, its key and its value. */
public final class Commits {
    /** The most that a rank can put between two fences. */
    public static final int MAX_BYTES = 64 << 20;

    /** @param value wraps a whole array */
    public record Put(Scope scope, String key, ByteBuffer value) {}

    private Commits() {}

    public static byte[] encode(Collection<Put> puts) {
        var bytes = new ByteArrayOutputStream();
        try (var out = new DataOutputStream(bytes)) {
            for (Put put : puts) {
                out.writeUTF(put.scope().name());
                out.writeUTF(put.key());
                out.writeInt(put.value().capacity());
                out.write(
                        put.value().array(),
                        put.value().arrayOffset(),
                        put.value().capacity());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    /** @throws ProblemException if it is damaged */
    public static List<Put> decode(byte[] commit) {
        var puts = new ArrayList<Put>();
        try (var in = new DataInputStream(new ByteArrayInputStream(commit))) {
            while (in.available() > 0) {
                Scope scope = Scope.valueOf(in.readUTF());
                String key = in.readUTF();
                int length = in.readInt();
                if (length > in.available()) {
                    throw new EOFException("a value is cut short");
                }
                puts.add(new Put(scope, key, ByteBuffer.wrap(in.readNBytes(length))));
            }
        } catch (IOException | IllegalArgumentException e) {
            throw damaged(e);
        }
        return puts;
    }

    private static ProblemException damaged(Exception e) {
        return new ProblemException(
                "a rank's data arrived damaged", Reasons.of(e), "check the launcher with orrery probe");
    }

    /**
     * Returns the commit without what is meant for its own node only; the same array if nothing is.
     *
     * @throws ProblemException if it is damaged
     */
    public static byte[] forOtherNodes(byte[] commit) {
        var kept = new ArrayList<ByteBuffer>();
        int keptBytes = 0;
        try (var in = new DataInputStream(new ByteArrayInputStream(commit))) {
            while (in.available() > 0) {
                int start = commit.length - in.available();
                Scope scope = Scope.valueOf(in.readUTF());
                in.skipNBytes(in.readUnsignedShort());
                in.skipNBytes(Integer.toUnsignedLong(in.readInt()));
                if (scope != Scope.LOCAL) {
                    int length = commit.length - in.available() - start;
                    kept.add(ByteBuffer.wrap(commit, start, length));
                    keptBytes += length;
                }
            }
        } catch (IOException | IllegalArgumentException e) {
            throw damaged(e);
        }
        if (keptBytes == commit.length) {
            return commit;
        }
        ByteBuffer shorter = ByteBuffer.allocate(keptBytes);
        kept.forEach(shorter::put);
        return shorter.array();
    }
}
