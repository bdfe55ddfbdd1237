package io.orrery.link.transport;

import io.orrery.linux.loop.Conduit;
import io.orrery.linux.loop.EventLoop;
import io.orrery.linux.socket.Tcp;
import io.orrery.support.Frames;
import io.orrery.support.MemoryBudget;
import io.orrery.support.Timeouts;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Optional;

/**
 * One connection between two daemons: a handshake, then messages in pieces, and heartbeats. It always reads, since a
 * link that stopped for one job would stop for all. Confined to the event loop.
 */
public final class Link implements Conduit.Listener {
    /** So little waits in the conduit, where nothing can overtake it. */
    private static final int MAX_COMMITTED_BYTES = 16 * 1024;

    /** After so much the loop's other work gets a turn, however fast the peer reads. */
    private static final int MAX_BYTES_PER_TURN = 1 << 20;

    private static final int BEATS_PER_TIMEOUT = 4;

    /** Whoever has the link at present. */
    public interface Owner {
        default void onAuthenticated(Link link) {}

        /** Returns the account that holds a message of a job's data while it arrives, or nothing to have it skipped. */
        default Optional<MemoryBudget.Account> admit(int job, int bytes) {
            return Optional.empty();
        }

        /** @throws IOException if it is malformed, which breaks the link */
        void onMessage(Link link, Message message) throws IOException;

        /** The link has closed itself. */
        void onBroken(Link link, String reason);
    }

    private final EventLoop loop;
    private final int fd;
    private final Conduit conduit;
    private final Handshake handshake;
    private final Duration timeout;
    private final Outbox outbox = new Outbox(Outbox.PIECE_BYTES);
    private final Inbox inbox = new Inbox(this::admit);
    private Owner owner;
    private ByteBuffer handshakeMessage;
    private boolean sending;
    private boolean peerMayPause;
    private int silentBeats;
    private EventLoop.Timer beat;

    Link(EventLoop loop, int fd, Handshake handshake, Duration timeout, Owner owner) {
        this.loop = loop;
        this.fd = fd;
        this.handshake = handshake;
        this.timeout = timeout;
        this.owner = owner;
        handshakeMessage = ByteBuffer.allocate(handshake.expected());
        beat = loop.after(timeout.dividedBy(BEATS_PER_TIMEOUT), this::onBeat);
        conduit = new Conduit(loop, fd, this);
        conduit.setReading(true);
        conduit.send(handshake.opening());
    }

    public void handOver(Owner next) {
        owner = next;
    }

    private Optional<MemoryBudget.Account> admit(int job, int bytes) {
        return owner.admit(job, bytes);
    }

    /** From now on the peer may be silent for as long as its kernel answers, as after Ctrl-Z or under a debugger. */
    public void allowPeerToPause() {
        peerMayPause = true;
    }

    public void send(Message message) {
        send(message, () -> {});
    }

    /** @param onGone runs once the link no longer holds the message, sent or not */
    public void send(Message message, Runnable onGone) {
        if (conduit.isClosed()) {
            onGone.run();
        } else {
            outbox.add(message, onGone);
            onSent(0);
        }
    }

    @Override
    public void onSent(int count) {
        if (!sending) {
            sendPieces();
        }
    }

    private void sendPieces() {
        sending = true;
        int sent = 0;
        while (conduit.unsentBytes() < MAX_COMMITTED_BYTES && !outbox.isEmpty()) {
            if (sent >= MAX_BYTES_PER_TURN) {
                loop.execute(this::sendPieces);
                return;
            }
            byte[] piece = outbox.nextPiece();
            sent += piece.length;
            conduit.send(piece);
        }
        sending = false;
    }

    @Override
    public void onData(byte[] bytes) {
        // A stranger cannot keep the link open by trickling bytes.
        silentBeats = handshake.isDone() ? 0 : silentBeats;
        try {
            for (ByteBuffer in = ByteBuffer.wrap(bytes); in.hasRemaining() && !conduit.isClosed(); ) {
                if (!handshake.isDone()) {
                    shakeHands(in.get());
                    continue;
                }
                Message message = inbox.next(in);
                if (message != null) {
                    owner.onMessage(this, message);
                }
            }
        } catch (IOException e) {
            breakOff("it sent what no daemon would: " + e.getMessage());
        }
        loop.arrays().give(bytes);
    }

    private void shakeHands(byte next) {
        if (handshakeMessage.put(next).hasRemaining()) {
            return;
        }
        Optional<byte[]> answer = handshake.accept(handshakeMessage.flip());
        if (answer.isEmpty()) {
            breakOff("it does not hold the secret");
            return;
        }
        conduit.send(answer.get());
        handshakeMessage = ByteBuffer.allocate(handshake.expected());
        if (handshake.isDone()) {
            silentBeats = 0;
            owner.onAuthenticated(this);
        }
    }

    /** Counts beats and not time, so that a pause of our own is not held against the peer. */
    private void onBeat() {
        silentBeats = Math.min(silentBeats, BEATS_PER_TIMEOUT) + 1;
        if (silentBeats > BEATS_PER_TIMEOUT && !(peerMayPause && Tcp.isAcknowledged(fd, timeout))) {
            breakOff("it was silent for " + timeout.toSeconds() + " s (" + Timeouts.HEARTBEAT_SECONDS + ")");
            return;
        }
        beat = loop.after(timeout.dividedBy(BEATS_PER_TIMEOUT), this::onBeat);
        if (handshake.isDone() && conduit.unsentBytes() == 0) {
            conduit.send(Frames.allocate(0).array());
        }
    }

    @Override
    public void onEnd() {
        breakOff(conduit.endReason());
    }

    private void breakOff(String reason) {
        close();
        owner.onBroken(this, reason);
    }

    /** Tells the owner nothing. */
    public void close() {
        beat.cancel();
        conduit.close();
        outbox.clear();
        inbox.clear();
    }
}
