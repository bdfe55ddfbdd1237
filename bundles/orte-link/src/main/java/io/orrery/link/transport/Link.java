package io.orrery.link.transport;

import io.orrery.link.tls.TlsSession;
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
import org.jspecify.annotations.Nullable;

/**
 * One connection between two daemons: a handshake, then TLS, and in that messages in pieces, and heartbeats. It always reads, since a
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
        /** The peer holds the secret, and is no stranger. TLS may still have to begin. */
        default void onProved(Link link) {}

        /** Messages may be sent from now on. */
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
    private final Credentials credentials;
    private final boolean dials;
    private final Handshake handshake;
    private final Duration timeout;
    private final Outbox outbox = new Outbox(Outbox.PIECE_BYTES);
    private final Inbox inbox = new Inbox(this::admit);
    private Owner owner;
    private ByteBuffer handshakeMessage;
    private @Nullable TlsSession tls;
    private boolean authenticated;
    private boolean sending;
    private boolean peerMayPause;
    private int silentBeats;
    private EventLoop.Timer beat;

    /** @param acceptor the number of the daemon that listens */
    Link(EventLoop loop, int fd, Credentials credentials, int acceptor, boolean dials, Duration timeout, Owner owner) {
        this.loop = loop;
        this.fd = fd;
        this.credentials = credentials;
        this.dials = dials;
        handshake = credentials.handshake(acceptor, dials);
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
            transmit(piece);
        }
        sending = false;
    }

    private void transmit(byte[] bytes) {
        if (tls == null) {
            conduit.send(bytes);
        } else if (!conduit.isClosed()) {
            try {
                conduit.sendCopy(tls.write(bytes));
            } catch (IOException e) {
                breakOff("encryption failed: " + e.getMessage());
            }
        }
    }

    @Override
    public void onData(byte[] bytes) {
        ByteBuffer in = ByteBuffer.wrap(bytes);
        try {
            while (!handshake.isDone() && in.hasRemaining() && !conduit.isClosed()) {
                shakeHands(in.get());
            }
            if (tls != null) {
                decrypt(tls, in);
            } else if (handshake.isDone()) {
                receive(in);
            }
        } catch (IOException e) {
            breakOff("its data was damaged or changed on the way (TLS: " + e.getMessage() + ")");
        }
        loop.arrays().give(bytes);
    }

    private void decrypt(TlsSession session, ByteBuffer in) throws IOException {
        while (!conduit.isClosed()) {
            ByteBuffer plain = session.read(in);
            if (plain == null) {
                // The handshake's answers, or one to a change of keys.
                conduit.sendCopy(session.takeOutput());
            }
            if (session.isEstablished()) {
                authenticate();
            }
            if (plain == null) {
                return;
            }
            receive(plain);
        }
    }

    private void receive(ByteBuffer in) {
        // Only this counts as a sign of life, so a stranger cannot keep the link open by trickling bytes.
        silentBeats = 0;
        try {
            while (in.hasRemaining() && !conduit.isClosed()) {
                Message message = inbox.next(in);
                if (message != null) {
                    owner.onMessage(this, message);
                }
            }
        } catch (IOException e) {
            breakOff("it sent what no daemon would: " + e.getMessage());
        }
    }

    private void authenticate() {
        if (!authenticated) {
            authenticated = true;
            silentBeats = 0;
            owner.onAuthenticated(this);
        }
    }

    private void shakeHands(byte next) throws IOException {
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
            owner.onProved(this);
            tls = credentials.newSession(dials);
            if (tls == null) {
                authenticate();
            }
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
        if (authenticated && conduit.unsentBytes() == 0) {
            transmit(Frames.allocate(0).array());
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
        if (tls != null) {
            tls.close();
        }
    }
}
