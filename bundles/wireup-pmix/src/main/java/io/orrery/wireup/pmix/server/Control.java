package io.orrery.wireup.pmix.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * A message between the node and the server process. Both are the same build, so the format has no version.
 *
 * @param token names the callback of libpmix that an {@link Kind#ANSWER} completes
 * @param payload wraps a whole array
 */
public record Control(Kind kind, String namespace, int rank, int value, long token, ByteBuffer payload) {
    public enum Kind {
        /** To the server: the payload is the job's {@link Info}. */
        REGISTER,
        DEREGISTER,
        /** To the server: the value is a PMIx status. */
        ANSWER,
        /** No libpmix can be loaded; the payload says why. */
        UNAVAILABLE,
        /** The value is the server's port. */
        REGISTERED,
        REFUSED,
        CONNECTED,
        FINALIZED,
        ABORT,
        /** The payload lists the participants, as {@link Info#proc} entries, and then has the data in one more. */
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
        /** A rank here wants the data of this one. */
        FETCH,
        /** To the server: the node in the value wants the data of this rank. */
        LOOK_UP,
        /** What that found; the value is a PMIx status. */
        FOUND
    }

    private static final int FIXED_BYTES = 1 + 3 * Integer.BYTES + Long.BYTES;

    public static Control of(Kind kind, String namespace, int rank, int value) {
        return new Control(kind, namespace, rank, value, 0, ByteBuffer.allocate(0));
    }

    static Control saying(Kind kind, String namespace, String text) {
        return new Control(kind, namespace, 0, 0, 0, ByteBuffer.wrap(text.getBytes(UTF_8)));
    }

    public Control answer(int status, byte[] data) {
        return new Control(Kind.ANSWER, namespace, rank, status, token, ByteBuffer.wrap(data));
    }

    @SuppressWarnings("ByteBufferBackingArray") // It wraps a whole array.
    public byte[] bytes() {
        return payload.array();
    }

    public List<Info> info() {
        return Info.decode(bytes());
    }

    public String text() {
        return new String(bytes(), UTF_8);
    }

    @SuppressWarnings("EnumOrdinal") // Both ends have the same enum.
    public byte[] encode() {
        byte[] name = namespace.getBytes(UTF_8);
        int length = FIXED_BYTES + name.length + bytes().length;
        return ByteBuffer.allocate(Integer.BYTES + length)
                .putInt(length)
                .put((byte) kind.ordinal())
                .putInt(rank)
                .putInt(value)
                .putLong(token)
                .putInt(name.length)
                .put(name)
                .put(bytes())
                .array();
    }

    static Control decode(ByteBuffer frame) {
        Kind kind = Kind.values()[frame.get()];
        int rank = frame.getInt();
        int value = frame.getInt();
        long token = frame.getLong();
        byte[] name = new byte[frame.getInt()];
        byte[] payload = new byte[frame.get(name).remaining()];
        frame.get(payload);
        return new Control(kind, new String(name, UTF_8), rank, value, token, ByteBuffer.wrap(payload));
    }

    /** Cuts a stream into messages, however it arrives. */
    public static final class Reader {
        private ByteBuffer part = ByteBuffer.allocate(Integer.BYTES);
        private boolean inBody;

        public List<Control> feed(byte[] bytes) {
            var messages = new ArrayList<Control>();
            for (int at = 0; at < bytes.length; ) {
                int count = Math.min(part.remaining(), bytes.length - at);
                part.put(bytes, at, count);
                at += count;
                if (!part.hasRemaining()) {
                    if (inBody) {
                        messages.add(decode(part.flip()));
                    }
                    part = ByteBuffer.allocate(inBody ? Integer.BYTES : part.getInt(0));
                    inBody = !inBody;
                }
            }
            return messages;
        }
    }
}
