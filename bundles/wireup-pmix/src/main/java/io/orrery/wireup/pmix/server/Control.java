package io.orrery.wireup.pmix.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.orrery.support.Frames;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/**
 * A message between the node and the server process. Both are the same build, so the format has no version: a frame
 * with the fields, and then each part as a frame.
 *
 * @param token names the callback of libpmix that an {@link Kind#ANSWER} completes
 * @param parts the payload, which is one part or none for all but a fence and its answer
 */
public record Control(Kind kind, String namespace, int rank, int value, long token, List<byte[]> parts) {
    /** The most that a message's parts may have together. The sender checks it, so that only one job fails. */
    public static final int MAX_MEBIBYTES = 256;

    public enum Kind {
        /** To the server: the payload is the job's {@link Info}. */
        REGISTER,
        DEREGISTER,
        /** To the server: this rank has died, and libpmix has closed its connection. */
        DEREGISTER_CLIENT,

        /** To the server: the value is a PMIx status. */
        ANSWER,
        /** No libpmix can be loaded; the payload says why. */
        UNAVAILABLE,
        /** The value is the server's port. */
        REGISTERED,
        REFUSED,
        /** Stands for a message past the limit. The token is its size. */
        TOO_LARGE,
        CONNECTED,
        FINALIZED,
        ABORT,
        /** One part lists the participants, as {@link Info#proc} entries, and the second is the data. */
        FENCE,
        /** As a fence without data, after which the participants must be able to ask about each other's jobs. */
        CONNECT,
        /** The payload has the keys and the directives, as do the next two. */
        PUBLISH,
        /** The answer has the keys that were found. */
        SEEK,
        UNPUBLISH,
        /** The payload has the job's directives, and an entry for each program. The answer is the namespace. */
        SPAWN,
        /**
         * The value is 0 to construct a group, and 1 to destruct it. One part lists the members, and the second has
         * the group's name and the directives. The answer has entries.
         */
        GROUP,
        /** The payload has the texts and the directives. */
        LOG,
        /** The payload has an entry for each key, of its qualifiers. The answer has entries. */
        QUERY,
        /** One part lists the targets, and the second has the directives. */
        JOB_CONTROL,
        /**
         * An event that a client has raised, or that the server is to tell its clients of. The value is its code, the
         * namespace and the rank are its source, the token is its range, and the payload has its entries.
         */
        NOTIFY,
        /** A rank here wants the data of this one. */
        FETCH,
        /** To the server: the node in the value wants the data of this rank. */
        LOOK_UP,
        /** What that found; the value is a PMIx status. */
        FOUND
    }

    private static final int FIXED_BYTES = 1 + 3 * Integer.BYTES + 2 * Long.BYTES;

    public static Control of(Kind kind, String namespace, int rank, int value) {
        return new Control(kind, namespace, rank, value, 0, List.of());
    }

    static Control saying(Kind kind, String namespace, String text) {
        return new Control(kind, namespace, 0, 0, 0, List.of(text.getBytes(UTF_8)));
    }

    static Control tooLarge(String namespace, long bytes) {
        return new Control(Kind.TOO_LARGE, namespace, 0, 0, bytes, List.of());
    }

    public static boolean fits(long bytes) {
        return bytes <= (long) MAX_MEBIBYTES << 20;
    }

    public Control answer(int status, byte[] data) {
        return answer(status, List.of(data));
    }

    public Control answer(int status, List<byte[]> data) {
        return new Control(Kind.ANSWER, namespace, rank, status, token, data);
    }

    /** Returns the first part. */
    public byte[] bytes() {
        return parts.isEmpty() ? new byte[0] : parts.get(0);
    }

    /** Returns the length of all parts. */
    public long size() {
        long size = 0;
        for (byte[] part : parts) {
            size += part.length;
        }
        return size;
    }

    public List<Info> info() {
        return Info.decode(bytes());
    }

    public String text() {
        return new String(bytes(), UTF_8);
    }

    /** Returns the arrays to write, in order. A large part is one of them, and is not copied. */
    @SuppressWarnings({"EnumOrdinal", "ByteBufferBackingArray"
    }) // Both ends have the same enum; a frame is a whole array.
    public List<byte[]> encode() {
        byte[] name = namespace.getBytes(UTF_8);
        ByteBuffer fields = Frames.allocate(FIXED_BYTES + name.length)
                .put((byte) kind.ordinal())
                .putInt(rank)
                .putInt(value)
                .putLong(token)
                .putInt(parts.size())
                .putLong(size())
                .put(name);
        return Frames.join(fields.array(), parts);
    }

    /** Cuts a stream into messages, however it arrives. */
    public static final class Reader {
        private final Frames.Reader frames = new Frames.Reader(MAX_MEBIBYTES);
        private final BiPredicate<String, Long> admission;
        private @Nullable Control unfinished;
        private int partCount;
        private long toSkip;

        public Reader() {
            this((namespace, size) -> true);
        }

        /** @param admission gets each message's namespace and size before its parts are read. On false it is skipped. */
        public Reader(BiPredicate<String, Long> admission) {
            this.admission = admission;
        }

        /** Takes bytes up to the end of a message, and returns it; or takes them all, and returns null. */
        public @Nullable Control next(ByteBuffer in) throws Frames.TooLongException {
            while (unfinished == null || unfinished.parts.size() < partCount) {
                int skipped = (int) Math.min(toSkip, in.remaining());
                toSkip -= skipped;
                byte[] frame = frames.next(in.position(in.position() + skipped));
                if (frame == null) {
                    return null;
                } else if (unfinished == null) {
                    begin(ByteBuffer.wrap(frame));
                } else {
                    unfinished.parts.add(frame);
                }
            }
            Control whole = unfinished;
            unfinished = null;
            return whole;
        }

        @SuppressWarnings("EnumOrdinal")
        private void begin(ByteBuffer fields) {
            Kind kind = Kind.values()[fields.get()];
            int rank = fields.getInt();
            int value = fields.getInt();
            long token = fields.getLong();
            partCount = fields.getInt();
            long size = fields.getLong();
            String namespace = UTF_8.decode(fields).toString();
            if (admission.test(namespace, size)) {
                unfinished = new Control(kind, namespace, rank, value, token, new ArrayList<>());
            } else {
                toSkip = size + (long) Integer.BYTES * partCount;
            }
        }
    }
}
