package io.orrery.link;

import com.google.protobuf.CodedInputStream;
import io.orrery.base.ProblemException;
import io.orrery.link.collectives.Envelope;
import io.orrery.link.transport.Message;
import io.orrery.protocol.wire.Wire;
import io.orrery.protocol.wire.WireValues;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Cuts a large xcast, such as a jar, into several, and puts it together again. A daemon relays each piece as it comes, so the tree's
 * levels work at once. Only control messages are cut: they share one lane, so the pieces keep the whole's place in it.
 */
final class XcastPieces {
    static final int PIECE_BYTES = 256 * 1024;

    private byte[] whole = new byte[0];
    private int filled;

    /** @throws ProblemException naming the limit, if it is too large */
    static void cut(Wire.Payload payload, Consumer<Wire.Payload> xcast) {
        var body = new Envelope.Payload<>(payload);
        if (payload.getSerializedSize() <= PIECE_BYTES || EnvelopeCodec.kindOf(body) != Message.Kind.CONTROL) {
            xcast.accept(payload);
            return;
        }
        EnvelopeCodec.requireWithinLimit(body);
        try {
            payload.writeTo(new Cutter(payload.getSerializedSize(), xcast));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Takes the next piece, and returns the whole after the last. */
    Optional<Wire.Payload> add(Wire.Payload.Piece piece) {
        if (filled == 0) {
            whole = new byte[piece.getTotalBytes()];
        }
        piece.getBytes().copyTo(whole, filled);
        filled += piece.getBytes().size();
        if (filled < whole.length) {
            return Optional.empty();
        }
        CodedInputStream in = EnvelopeCodec.withoutCopies(whole);
        whole = new byte[0];
        filled = 0;
        try {
            return Optional.of(Wire.Payload.parseFrom(in));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Sends pieces while the payload is encoded, so that its encoding is never held as a whole. */
    private static final class Cutter extends OutputStream {
        private final int total;
        private final Consumer<Wire.Payload> xcast;
        private ByteBuffer piece = ByteBuffer.allocate(PIECE_BYTES);
        private int left;

        Cutter(int total, Consumer<Wire.Payload> xcast) {
            this.total = total;
            this.xcast = xcast;
            left = total;
        }

        @Override
        public void write(int oneByte) {
            write(new byte[] {(byte) oneByte}, 0, 1);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) {
            for (int done = 0; done < length; ) {
                int count = Math.min(length - done, piece.remaining());
                piece.put(bytes, offset + done, count);
                done += count;
                if (!piece.hasRemaining()) {
                    send();
                }
            }
        }

        private void send() {
            left -= piece.capacity();
            xcast.accept(Wire.Payload.newBuilder()
                    .setPiece(Wire.Payload.Piece.newBuilder()
                            .setTotalBytes(total)
                            .setBytes(WireValues.bytes(piece.flip())))
                    .build());
            piece = ByteBuffer.allocate(Math.min(left, PIECE_BYTES));
        }
    }
}
