package io.orrery.support;

import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** The one way in which messages travel on a byte stream: a length in four bytes, high byte first, then the body. */
public final class Frames {
    private Frames() {}

    /** Returns a frame that has its length, and room for the body. */
    public static ByteBuffer allocate(int bodyBytes) {
        return start(bodyBytes, bodyBytes);
    }

    /** As {@link #allocate}, with room for only the first bytes of the body. The caller sends the rest after it. */
    public static ByteBuffer start(int bodyBytes, int firstBytes) {
        return ByteBuffer.allocate(Integer.BYTES + firstBytes).putInt(bodyBytes);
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

        /** Takes bytes up to the end of a frame, and returns its body; or takes them all, and returns null. */
        public byte @Nullable [] next(ByteBuffer in) throws TooLongException {
            if (body == null) {
                if (!fill(length, in)) {
                    return null;
                }
                long bytes = Integer.toUnsignedLong(length.getInt(0));
                if (bytes > maxBytes) {
                    throw new TooLongException(bytes, maxBytes);
                }
                body = ByteBuffer.allocate((int) bytes);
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
