package io.orrery.dvm.server;

import static java.util.Objects.requireNonNull;

import io.orrery.dvm.commands.DvmCommand;
import io.orrery.dvm.protocol.ClientRequest;
import io.orrery.dvm.protocol.Reply;
import io.orrery.dvm.remote.Greeting;
import io.orrery.dvm.remote.Peer;
import io.orrery.linux.Signals;
import io.orrery.linux.descriptor.Descriptors;
import io.orrery.linux.loop.Conduit;
import io.orrery.linux.loop.EventLoop;
import io.orrery.linux.socket.DescriptorPassing;
import io.orrery.support.Frames;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads what one client sends. For a command that is its descriptors, its request, and then its signals. A program sends a {@link Greeting}, and the rest goes
 * to its session. Confined to the loop.
 */
final class ClientConnection implements Conduit.Listener {
    /** Gets the client, if its request ever comes. */
    interface Server {
        void run(Client command);

        /** Returns what gets the conduit's events from now on. */
        Peer open(Conduit program);
    }

    private static final int STREAMS = 3;

    /** A client that takes longer, as one that is suspended does, gives up its seat and joins the queue. */
    private static final Duration REQUEST_PATIENCE = Duration.ofSeconds(5);

    private final EventLoop loop;
    private final Executor pool;
    private final int socket;
    private final int pid;
    private final Admission.Seat seat;
    private final Server server;
    private final Frames.Reader frames = new Frames.Reader(ClientRequest.MAX_MEBIBYTES);
    private final Conduit conduit;
    private final CompletableFuture<Void> settled = new CompletableFuture<>();
    private int[] descriptors = {};
    private EventLoop.@Nullable Watch firstByte;
    private EventLoop.@Nullable Timer patience;
    private @Nullable Client client;
    private @Nullable Peer program;

    ClientConnection(EventLoop loop, Executor pool, int socket, int pid, Admission.Seat seat, Server server) {
        this.loop = loop;
        this.pool = pool;
        this.socket = socket;
        this.pid = pid;
        this.seat = seat;
        this.server = server;
        conduit = new Conduit(loop, socket, this);
    }

    /** Completes when its request has come, or it has been dropped. */
    CompletableFuture<Void> settled() {
        return settled;
    }

    /** For a DVM that closes before the request has come. */
    void abandon() {
        stopWatchingForFirstByte();
        drop();
    }

    void start(boolean fromQueue) {
        if (fromQueue) {
            conduit.send(Reply.of(Reply.YOUR_TURN));
        }
        // One that was interrupted while it waited has gone, and sending to it has closed the conduit.
        if (!conduit.isClosed()) {
            // The conduit's plain reads would lose the descriptors that come with the first byte.
            firstByte = loop.onReadable(socket, this::receiveDescriptors);
            patience = loop.after(REQUEST_PATIENCE, () -> refuse(Reply.JOIN_QUEUE));
        }
    }

    private void receiveDescriptors() {
        stopWatchingForFirstByte();
        descriptors = DescriptorPassing.receive(socket);
        if (descriptors.length == STREAMS || descriptors.length == 0) {
            conduit.setReading(true);
        } else {
            drop();
        }
    }

    private void stopWatchingForFirstByte() {
        if (firstByte != null) {
            firstByte.detach();
            firstByte = null;
        }
    }

    @Override
    public void onData(byte[] bytes) {
        if (program != null) {
            program.onData(bytes);
            return;
        }
        var data = ByteBuffer.wrap(bytes);
        try {
            byte[] body = client == null ? frames.next(data) : null;
            if (body != null && descriptors.length == 0) {
                Greeting.decode(body).ifPresentOrElse(this::onGreeting, this::drop);
            } else if (body != null) {
                ClientRequest.decode(body).ifPresentOrElse(this::onRequest, () -> refuse(Reply.UNKNOWN_FORMAT));
            }
        } catch (Frames.TooLongException e) {
            refuse(Reply.UNKNOWN_FORMAT);
        }
        while (client != null && data.hasRemaining()) {
            int signal = data.get();
            if (signal >= 1 && signal <= Signals.LAST) {
                client.deliver(signal);
            }
        }
    }

    private void onRequest(ClientRequest request) {
        if (seat.isSpare()
                && DvmCommand.find(request.arguments())
                        .filter(command -> command.kind() == DvmCommand.Kind.LASTING)
                        .isPresent()) {
            refuse(Reply.JOIN_QUEUE);
            return;
        }
        requireNonNull(patience).cancel();
        client = new Client(loop, pool, conduit, request, pid, descriptors);
        var unused = client.gone().thenRun(seat::leave);
        conduit.send(Reply.of(Reply.ACCEPTED));
        settled.complete(null);
        server.run(client);
    }

    private void onGreeting(String release) {
        if (!release.equals(Greeting.release())) {
            refuse(Reply.UNKNOWN_FORMAT);
        } else if (seat.isSpare()) {
            refuse(Reply.JOIN_QUEUE);
        } else {
            requireNonNull(patience).cancel();
            settled.complete(null);
            program = server.open(conduit);
            var unused = program.gone().thenRun(seat::leave);
            conduit.send(Reply.of(Reply.ACCEPTED));
        }
    }

    @Override
    public void onSent(int count) {
        if (program != null) {
            program.onSent(count);
        }
    }

    @Override
    public void onEnd() {
        if (program != null) {
            program.onEnd();
        } else if (client == null) {
            drop();
        } else {
            client.deliver(Signals.KILL);
        }
    }

    private void refuse(byte reply) {
        stopWatchingForFirstByte();
        conduit.send(Reply.of(reply));
        drop();
    }

    /** Repeating it does nothing. */
    private void drop() {
        if (patience != null) {
            patience.cancel();
        }
        conduit.close();
        int[] lent = descriptors;
        descriptors = new int[0];
        // Closing a file on a dead mount blocks.
        pool.execute(() -> {
            IntStream.of(lent).forEach(Descriptors::close);
            seat.leave();
        });
        loop.after(Client.CLOSING_PATIENCE, seat::leave);
        settled.complete(null);
    }
}
