package io.orrery.support;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The one way in which messages travel on a byte stream: a length in four bytes, high byte first, then the body. */
public final class Frames {
    private static final int MAX_JOINED_BYTES = 64 * 1024;

    private Frames() {}

    /** Returns a frame that has its length, and room for the body. */
    public static ByteBuffer allocate(int bodyBytes) {
        return start(bodyBytes, bodyBytes);
    }

    /** As {@link #allocate}, with room for only the first bytes of the body. The caller sends the rest after it. */
    public static ByteBuffer start(int bodyBytes, int firstBytes) {
        return ByteBuffer.allocate(Integer.BYTES + firstBytes).putInt(bodyBytes);
    }

    /**
     * Returns the arrays to write, in order, for some first bytes and then each part as a frame. Small parts are joined,
     * so that they take one write, and large ones are not copied.
     */
    public static List<byte[]> join(byte[] first, List<byte[]> parts) {
        var arrays = new ArrayList<byte[]>();
        var joined = new ByteArrayOutputStream();
        joined.writeBytes(first);
        for (byte[] part : parts) {
            joined.writeBytes(start(part.length, 0).array());
            if (joined.size() + part.length <= MAX_JOINED_BYTES) {
                joined.writeBytes(part);
            } else {
                arrays.add(joined.toByteArray());
                arrays.add(part);
                joined.reset();
            }
        }
        if (joined.size() > 0) {
            arrays.add(joined.toByteArray());
        }
        return arrays;
    }

    /** Returns such arrays as one. */
    public static byte[] flatten(List<byte[]> arrays) {
        ByteBuffer all = ByteBuffer.allocate(
                arrays.stream().mapToInt(array -> array.length).sum());
        arrays.forEach(all::put);
        return all.array();
    }

    /** A frame is longer than its reader allows. The stream cannot be read any further. */
    public static final class TooLongException extends IOException {
        private static final long serialVersionUID = 1;

        private TooLongException(long bytes, int limit) {
            super("a message has " + bytes + " bytes, and the limit is " + (limit >> 20) + " MiB");
        }
    }

    /** Cuts a stream into frames, however its bytes arrive. */
    public static final class Reader {
        private final int maxBytes;
        private final ByteBuffer length = ByteBuffer.allocate(Integer.BYTES);
        private @Nullable ByteBuffer body;

        public Reader(int maxMebibytes) {
            maxBytes = maxMebibytes << 20;
        }

        /** Returns the length of the frame that the next bytes begin, without taking its body; -1 if that is not known yet. */
        public int nextLength(ByteBuffer in) throws TooLongException {
            if (!fill(length, in)) {
                return -1;
            }
            long bytes = Integer.toUnsignedLong(length.getInt(0));
            if (bytes > maxBytes) {
                throw new TooLongException(bytes, maxBytes);
            }
            return (int) bytes;
        }

        /** Takes bytes up to the end of a frame, and returns its body; or takes them all, and returns null. */
        @SuppressWarnings("ByteBufferBackingArray") // It wraps a whole array.
        public byte @Nullable [] next(ByteBuffer in) throws TooLongException {
            if (body == null) {
                int bytes = nextLength(in);
                if (bytes < 0) {
                    return null;
                }
                body = ByteBuffer.allocate(bytes);
            }
            ByteBuffer frame = body;
            if (!fill(frame, in)) {
                return null;
            }
            body = null;
            length.clear();
            return frame.array();
        }

        private static boolean fill(ByteBuffer part, ByteBuffer in) {
            int count = Math.min(part.remaining(), in.remaining());
            part.put(part.position(), in, in.position(), count).position(part.position() + count);
            in.position(in.position() + count);
            return !part.hasRemaining();
        }
    }
}
