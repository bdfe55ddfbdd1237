package io.orrery.link.transport;

import io.orrery.support.Frames;
import io.orrery.support.MemoryBudget;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Puts the pieces that an {@link Outbox} has cut together again, without I/O. Each part is read into its final array. */
final class Inbox {
    private static final int MAX_PIECE_MEBIBYTES = 1;
    private static final List<Message.Kind> KINDS = List.of(Message.Kind.values());

    /** Decides on a message of data before anything is allocated for it. */
    interface Admission {
        /** Returns the account that holds so many bytes for it until it is whole, or nothing to have it skipped. */
        Optional<MemoryBudget.Account> admit(int job, int bytes);
    }

    private final Admission admission;
    private final Frames.Reader pieces = new Frames.Reader(MAX_PIECE_MEBIBYTES);
    private final Map<Message.Lane, Incoming> unfinished = new HashMap<>();

    Inbox(Admission admission) {
        this.admission = admission;
    }

    /**
     * Takes bytes up to the end of a message, and returns it; or takes them all, and returns null.
     *
     * @throws IOException if no outbox would have sent them
     */
    @Nullable
    Message next(ByteBuffer in) throws IOException {
        for (byte[] piece = pieces.next(in); piece != null; piece = pieces.next(in)) {
            // An empty piece is a heartbeat.
            Message whole = piece.length == 0 ? null : take(ByteBuffer.wrap(piece));
            if (whole != null) {
                return whole;
            }
        }
        return null;
    }

    private @Nullable Message take(ByteBuffer piece) throws IOException {
        require(piece.remaining() >= 1 + 2 * Integer.BYTES && Byte.toUnsignedInt(piece.get(0)) < KINDS.size());
        Message.Kind kind = KINDS.get(piece.get());
        int job = piece.getInt();
        int left = piece.getInt();
        require(job >= 0 && left >= piece.remaining());
        var lane = new Message.Lane(kind, job);
        Incoming incoming = unfinished.get(lane);
        if (incoming == null) {
            incoming =
                    new Incoming(left, kind == Message.Kind.DATA ? admission.admit(job, left) : Optional.empty(), kind);
            unfinished.put(lane, incoming);
        }
        require(left == incoming.left);
        incoming.take(piece);
        if (incoming.left > 0) {
            return null;
        }
        unfinished.remove(lane);
        incoming.account.ifPresent(MemoryBudget.Account::close);
        require(incoming.skipped || incoming.notInParts == 0);
        return incoming.skipped ? null : new Message(kind, job, incoming.parts);
    }

    private static void require(boolean wellFormed) throws IOException {
        if (!wellFormed) {
            throw new IOException("a message is malformed");
        }
    }

    /** Drops the messages that are not whole. */
    void clear() {
        unfinished.values().forEach(incoming -> incoming.account.ifPresent(MemoryBudget.Account::close));
        unfinished.clear();
    }

    private static final class Incoming {
        final Optional<MemoryBudget.Account> account;
        final boolean skipped;
        final List<byte[]> parts = new ArrayList<>();
        int left;
        int notInParts;

        private final Frames.Reader reader = new Frames.Reader(Message.MAX_PART_MEBIBYTES);

        Incoming(int bytes, Optional<MemoryBudget.Account> account, Message.Kind kind) {
            this.account = account;
            skipped = kind == Message.Kind.DATA && account.isEmpty();
            left = bytes;
            notInParts = bytes;
        }

        void take(ByteBuffer bytes) throws IOException {
            left -= bytes.remaining();
            while (!skipped && bytes.hasRemaining()) {
                // No part may take more memory than its message was admitted with.
                require(reader.nextLength(bytes) <= notInParts - Integer.BYTES);
                byte[] part = reader.next(bytes);
                if (part != null) {
                    parts.add(part);
                    notInParts -= Integer.BYTES + part.length;
                }
            }
        }
    }
}
