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
            throw new ProblemException(
                    "a rank's data arrived damaged", Reasons.of(e), "check the launcher with orrery probe");
        }
        return puts;
    }

    /** Returns the commit without what is meant for its own node only. */
    public static byte[] forOtherNodes(byte[] commit) {
        return encode(decode(commit).stream()
                .filter(put -> put.scope() != Scope.LOCAL)
                .toList());
    }
}
