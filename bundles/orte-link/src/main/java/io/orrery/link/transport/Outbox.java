package io.orrery.link.transport;

import static java.util.Objects.requireNonNull;

import io.orrery.support.Frames;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Queue;

/**
 * Cuts a link's messages into pieces, without I/O. Control goes first, and the other lanes take turns, so no message
 * waits for more than one piece of each other job's. A message is its parts, each as a frame, and a piece is a frame too:
 *
 * <pre>
 * kind (1 byte), job (4), how many bytes of the message are left, these included (4), some of those bytes
 * </pre>
 */
final class Outbox {
    /** More than one read of a rank's output, which thus takes one piece. */
    static final int PIECE_BYTES = 128 * 1024;

    private static final int HEADER_BYTES = 1 + 2 * Integer.BYTES;

    private final int pieceBytes;
    private final Queue<Outgoing> control = new ArrayDeque<>();

    /** The other lanes that have something, in the order of their turns. */
    private final Map<Message.Lane, Queue<Outgoing>> lanes = new LinkedHashMap<>();

    Outbox(int pieceBytes) {
        this.pieceBytes = pieceBytes;
    }

    /** @param onGone runs once the outbox no longer holds the message */
    void add(Message message, Runnable onGone) {
        var outgoing = new Outgoing(message, onGone);
        if (message.kind() == Message.Kind.CONTROL) {
            control.add(outgoing);
        } else {
            lanes.computeIfAbsent(new Message.Lane(message.kind(), message.job()), lane -> new ArrayDeque<>())
                    .add(outgoing);
        }
    }

    boolean isEmpty() {
        return control.isEmpty() && lanes.isEmpty();
    }

    byte[] nextPiece() {
        if (!control.isEmpty()) {
            return cut(control);
        }
        Message.Lane lane = lanes.keySet().iterator().next();
        Queue<Outgoing> queue = requireNonNull(lanes.remove(lane));
        byte[] piece = cut(queue);
        if (!queue.isEmpty()) {
            lanes.put(lane, queue);
        }
        return piece;
    }

    private byte[] cut(Queue<Outgoing> queue) {
        byte[] piece = queue.element().nextPiece(pieceBytes);
        if (queue.element().left == 0) {
            queue.remove().onGone.run();
        }
        return piece;
    }

    void clear() {
        control.forEach(outgoing -> outgoing.onGone.run());
        control.clear();
        lanes.values().forEach(queue -> queue.forEach(outgoing -> outgoing.onGone.run()));
        lanes.clear();
    }

    private static final class Outgoing {
        final Message message;
        final Runnable onGone;
        int left;

        /** Even steps are the parts' lengths, and odd ones their bytes. */
        private int step = -1;

        private ByteBuffer source = ByteBuffer.allocate(0);

        Outgoing(Message message, Runnable onGone) {
            this.message = message;
            this.onGone = onGone;
            for (byte[] part : message.parts()) {
                left = Math.addExact(left, Integer.BYTES + part.length);
            }
        }

        // Both ends have the same enum, and a frame wraps a whole array.
        @SuppressWarnings({"EnumOrdinal", "ByteBufferBackingArray"})
        byte[] nextPiece(int maxBytes) {
            int bytes = Math.min(left, maxBytes);
            ByteBuffer piece = Frames.allocate(HEADER_BYTES + bytes)
                    .put((byte) message.kind().ordinal())
                    .putInt(message.job())
                    .putInt(left);
            left -= bytes;
            while (piece.hasRemaining()) {
                if (!source.hasRemaining()) {
                    byte[] part = message.parts().get(++step / 2);
                    source = step % 2 == 0 ? Frames.start(part.length, 0).flip() : ByteBuffer.wrap(part);
                }
                int count = Math.min(piece.remaining(), source.remaining());
                source.get(piece.array(), piece.position(), count);
                piece.position(piece.position() + count);
            }
            return piece.array();
        }
    }
}
