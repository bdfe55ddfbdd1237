package io.orrery.dvm.connected;

import static java.util.Objects.requireNonNull;

import io.orrery.base.ProblemException;
import io.orrery.dvm.protocol.DvmAddress;
import io.orrery.dvm.protocol.DvmFinder;
import io.orrery.dvm.protocol.Reply;
import io.orrery.dvm.remote.Greeting;
import io.orrery.dvm.remote.Peer;
import io.orrery.headline.Headline;
import io.orrery.linux.descriptor.Descriptors;
import io.orrery.linux.loop.Conduit;
import io.orrery.linux.loop.EventLoop;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Greets a DVM on one socket, and once that has accepted, hands the socket's events to a {@link Peer}. */
final class Dialer implements Conduit.Listener {
    private static final long ANSWER_SECONDS = 30;

    private final EventLoop loop;
    private final Consumer<Peer.Incoming> receiver;
    private final Conduit conduit;
    private final CompletableFuture<Byte> reply;
    private @Nullable Peer peer;

    private Dialer(EventLoop loop, int socket, Consumer<Peer.Incoming> receiver, CompletableFuture<Byte> reply) {
        this.loop = loop;
        this.receiver = receiver;
        this.reply = reply;
        conduit = new Conduit(loop, socket, this);
    }

    /**
     * If the DVM is full, this waits in its queue as a command does, without a time limit. The loop takes over the socket.
     *
     * @throws ProblemException if the DVM does not accept, or the thread is interrupted
     */
    static Peer dial(EventLoop loop, DvmFinder.Found dvm, Consumer<Peer.Incoming> receiver) {
        DvmAddress address = dvm.address();
        int socket = dvm.socket();
        for (boolean queued = false; ; queued = true) {
            var reply = new CompletableFuture<Byte>();
            CompletableFuture<Dialer> dialer = start(loop, socket, queued, receiver, reply);
            byte verdict = await(reply, queued, address);
            if (verdict == Reply.ACCEPTED) {
                return requireNonNull(dialer.join().peer);
            }
            OptionalInt next = verdict == Reply.JOIN_QUEUE ? address.joinQueue() : OptionalInt.empty();
            if (next.isEmpty()) {
                throw refusal(verdict, address);
            }
            socket = next.getAsInt();
        }
    }

    private static CompletableFuture<Dialer> start(
            EventLoop loop,
            int socket,
            boolean queued,
            Consumer<Peer.Incoming> receiver,
            CompletableFuture<Byte> reply) {
        Descriptors.stopBlocking(socket);
        return CompletableFuture.supplyAsync(
                () -> {
                    var dialer = new Dialer(loop, socket, receiver, reply);
                    dialer.conduit.setReading(true);
                    if (!queued) {
                        dialer.conduit.send(Greeting.encode());
                    }
                    return dialer;
                },
                loop);
    }

    private static byte await(CompletableFuture<Byte> reply, boolean queued, DvmAddress address) {
        try {
            return queued ? reply.get() : reply.get(ANSWER_SECONDS, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new ProblemException(
                    Headline.CANNOT_CONNECT.with(address), "the thread was interrupted while it waited", "");
        } catch (TimeoutException | ExecutionException e) {
            throw new ProblemException(
                    Headline.CANNOT_CONNECT.with(address),
                    "it has not answered in " + ANSWER_SECONDS + " s",
                    "see whether its process is suspended");
        }
    }

    /** A DVM of release 0.1.0 takes no programs, and hangs up on them without a word. */
    private static ProblemException refusal(byte verdict, DvmAddress address) {
        return new ProblemException(
                Headline.CANNOT_CONNECT.with(address),
                (verdict == Reply.UNKNOWN_FORMAT ? "it is" : "it has just ended, or is")
                        + " of another release than this program's, " + Greeting.release(),
                "run the program on the jars of the installation that started the DVM");
    }

    @Override
    public void onData(byte[] bytes) {
        if (peer != null) {
            peer.onData(bytes);
            return;
        }
        for (int at = 0; at < bytes.length && !reply.isDone(); at += Reply.BYTES) {
            if (bytes[at] == Reply.YOUR_TURN) {
                conduit.send(Greeting.encode());
                continue;
            }
            if (bytes[at] == Reply.ACCEPTED) {
                peer = new Peer(loop, conduit, Peer.Bounds.OF_PROGRAM, receiver);
            } else {
                conduit.close();
            }
            reply.complete(bytes[at]);
        }
    }

    @Override
    public void onSent(int count) {
        if (peer != null) {
            peer.onSent(count);
        }
    }

    @Override
    public void onEnd() {
        reply.complete(Reply.EXIT);
        if (peer != null) {
            peer.onEnd();
        }
    }
}
