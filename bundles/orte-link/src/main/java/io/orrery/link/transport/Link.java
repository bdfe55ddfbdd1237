package io.orrery.link.transport;

import com.google.protobuf.InvalidProtocolBufferException;
import io.orrery.linux.loop.Conduit;
import io.orrery.linux.loop.EventLoop;
import io.orrery.protocol.wire.Wire;
import io.orrery.support.Timeouts;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Optional;
import java.util.Queue;

/**
 * One connection between two daemons: a handshake, then frames behind their length. Control overtakes a job's input
 * and output. It always reads, since the jobs' windows bound those. Confined to the event loop.
 */
public final class Link implements Conduit.Listener {
    private static final int MAX_FRAME_MEBIBYTES = 256;

    /** So little waits in the conduit, where nothing can overtake it. */
    private static final int MAX_COMMITTED_BYTES = 16 * 1024;

    private static final int BEATS_PER_TIMEOUT = 4;

    /** Whoever has the link at present. */
    public interface Owner {
        default void onAuthenticated(Link link) {}

        void onFrame(Link link, Wire.Frame frame);

        /** The link has closed itself. */
        void onBroken(Link link, String reason);
    }

    /** A frame in two parts, which protobuf merges when it reads them. Several links can share the second. */
    public static final class Outgoing {
        final byte[] start;
        final byte[] rest;
        final boolean isBulk;

        /** @param isBulk whether control messages may overtake it */
        public Outgoing(Wire.Frame start, byte[] rest, boolean isBulk) {
            this.start = start.toByteArray();
            this.rest = rest;
            this.isBulk = isBulk;
        }
    }

    private final EventLoop loop;
    private final Conduit conduit;
    private final Handshake handshake;
    private final Duration timeout;
    private final Queue<Outgoing> control = new ArrayDeque<>();
    private final Queue<Outgoing> bulk = new ArrayDeque<>();
    private Owner owner;
    private ByteBuffer incoming;
    private boolean inFrame;
    private boolean sending;
    private int silentBeats;
    private EventLoop.Timer beat;

    public Link(EventLoop loop, int fd, Handshake handshake, Duration timeout, Owner owner) {
        this.loop = loop;
        this.handshake = handshake;
        this.timeout = timeout;
        this.owner = owner;
        incoming = ByteBuffer.allocate(handshake.expected());
        beat = loop.after(timeout.dividedBy(BEATS_PER_TIMEOUT), this::onBeat);
        conduit = new Conduit(loop, fd, this);
        conduit.setReading(true);
        conduit.send(handshake.opening());
    }

    public void handOver(Owner next) {
        owner = next;
    }

    public void send(Wire.Frame frame) {
        send(new Outgoing(frame, new byte[0], false));
    }

    public void send(Outgoing frame) {
        if (!conduit.isClosed()) {
            (frame.isBulk ? bulk : control).add(frame);
            onSent(0);
        }
    }

    @Override
    public void onSent(int count) {
        if (sending) {
            return;
        }
        sending = true;
        while (conduit.unsentBytes() < MAX_COMMITTED_BYTES && !(control.isEmpty() && bulk.isEmpty())) {
            commit((control.isEmpty() ? bulk : control).remove());
        }
        sending = false;
    }

    /** A small frame takes one write, and a large one is not copied. */
    private void commit(Outgoing frame) {
        int copied = frame.rest.length < MAX_COMMITTED_BYTES ? frame.rest.length : 0;
        conduit.send(ByteBuffer.allocate(Integer.BYTES + frame.start.length + copied)
                .putInt(frame.start.length + frame.rest.length)
                .put(frame.start)
                .put(frame.rest, 0, copied)
                .array());
        if (copied == 0) {
            conduit.send(frame.rest);
        }
    }

    @Override
    public void onData(byte[] bytes) {
        // A stranger cannot keep the link open by trickling bytes.
        silentBeats = handshake.isDone() ? 0 : silentBeats;
        for (int at = 0; !conduit.isClosed() && (at < bytes.length || !incoming.hasRemaining()); ) {
            int count = Math.min(incoming.remaining(), bytes.length - at);
            incoming.put(bytes, at, count);
            at += count;
            if (!incoming.hasRemaining()) {
                onComplete(incoming.flip());
            }
        }
    }

    private void onComplete(ByteBuffer part) {
        if (!handshake.isDone()) {
            onHandshake(part);
        } else if (inFrame) {
            expect(Integer.BYTES, false);
            onFrame(part);
        } else if (Integer.compareUnsigned(part.getInt(0), MAX_FRAME_MEBIBYTES << 20) <= 0) {
            expect(part.getInt(0), true);
        } else {
            breakOff("it sent a message past the limit of " + MAX_FRAME_MEBIBYTES + " MiB");
        }
    }

    private void onHandshake(ByteBuffer message) {
        Optional<byte[]> answer = handshake.accept(message);
        if (answer.isEmpty()) {
            breakOff("it does not hold the secret");
            return;
        }
        conduit.send(answer.get());
        expect(handshake.isDone() ? Integer.BYTES : handshake.expected(), false);
        if (handshake.isDone()) {
            silentBeats = 0;
            owner.onAuthenticated(this);
        }
    }

    private void onFrame(ByteBuffer bytes) {
        try {
            if (bytes.hasRemaining()) {
                owner.onFrame(this, Wire.Frame.parseFrom(bytes));
            }
        } catch (InvalidProtocolBufferException e) {
            breakOff("it sent a malformed message");
        }
    }

    private void expect(int size, boolean frame) {
        incoming = ByteBuffer.allocate(size);
        inFrame = frame;
    }

    /** Counts beats and not time, so that a pause of our own is not held against the peer. */
    private void onBeat() {
        if (++silentBeats > BEATS_PER_TIMEOUT) {
            breakOff("it was silent for " + timeout.toSeconds() + " s (" + Timeouts.HEARTBEAT_SECONDS + ")");
            return;
        }
        beat = loop.after(timeout.dividedBy(BEATS_PER_TIMEOUT), this::onBeat);
        if (handshake.isDone() && conduit.unsentBytes() == 0) {
            send(Wire.Frame.getDefaultInstance());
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
    }
}
