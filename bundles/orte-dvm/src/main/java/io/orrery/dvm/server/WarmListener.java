package io.orrery.dvm.server;

import static java.util.Objects.requireNonNull;

import io.orrery.dvm.remote.Peer;
import io.orrery.linux.SystemError;
import io.orrery.linux.descriptor.Descriptors;
import io.orrery.linux.loop.Conduit;
import io.orrery.linux.loop.EventLoop;
import io.orrery.linux.socket.Tcp;
import io.orrery.linux.socket.UnixSockets;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Gets a warm run-time its clients, one at a time. It listens only while the run-time is idle, so that no run waits for
 * another. {@code libexec/warm.c} is the other end. Confined to the loop.
 */
final class WarmListener implements ClientConnection.Server {
    /** So many idle run-times can stay for the same callers. */
    private static final int NAMES = 16;

    private final EventLoop loop;
    private final Executor pool;
    private final String prefix;
    private final Consumer<Optional<Client>> next;

    /** It has only spare seats, on which no program can open a session. */
    private final Admission admission = new Admission(0, 1, () -> {});

    private Duration patience = Duration.ZERO;
    private EventLoop.@Nullable Watch watch;
    private EventLoop.@Nullable Timer timer;
    private boolean hasClient;
    private boolean leaving;

    /** @param next gets each client, and nothing when it is time to leave */
    WarmListener(EventLoop loop, Executor pool, String prefix, Consumer<Optional<Client>> next) {
        this.loop = loop;
        this.pool = pool;
        this.prefix = prefix;
        this.next = next;
    }

    /** Waits for the next client, for so long at most. */
    void listen(Duration newPatience) {
        patience = newPatience;
        for (int number = 0; number < NAMES && !leaving && !patience.isZero(); number++) {
            try {
                Tcp.Listener listener = UnixSockets.listen(prefix + number);
                watch = loop.onReadable(listener.fd(), () -> accept(listener));
                timer = loop.after(patience, this::leave);
                return;
            } catch (SystemError taken) {
                // Another idle run-time has that name.
            }
        }
        next.accept(Optional.empty());
    }

    /** Takes no more clients. One that has been told that it is its turn is still served. */
    void leave() {
        leaving = true;
        if (watch != null) {
            stopListening();
            next.accept(Optional.empty());
        }
    }

    /** Those who are still in the backlog are hung up on, and look elsewhere. */
    private void stopListening() {
        requireNonNull(watch).close();
        requireNonNull(timer).cancel();
        watch = null;
    }

    private void accept(Tcp.Listener listener) {
        try {
            int socket = Tcp.accept(listener);
            if (UnixSockets.isOurUsers(socket)) {
                stopListening();
                greet(socket);
            } else {
                Descriptors.close(socket);
            }
        } catch (SystemError outOfDescriptors) {
            leave();
        }
    }

    /** Tells a caller that it is its turn. */
    void greet(int socket) {
        Optional<UnixSockets.Peer> peer = UnixSockets.peerOf(socket);
        Optional<Admission.Seat> seat = admission.trySpareSeat();
        if (peer.isEmpty() || seat.isEmpty()) {
            Descriptors.close(socket);
            next.accept(Optional.empty());
            return;
        }
        hasClient = false;
        var connection = new ClientConnection(loop, pool, socket, peer.get().pid(), seat.get(), this);
        // It settles just before its request is passed on.
        var unused = connection.settled().thenRunAsync(this::listenIfCallerHasLeft, loop);
        connection.start(true);
    }

    private void listenIfCallerHasLeft() {
        if (!hasClient) {
            listen(patience);
        }
    }

    @Override
    public void run(Client command) {
        hasClient = true;
        next.accept(Optional.of(command));
    }

    @Override
    public Peer open(Conduit program) {
        throw new IllegalStateException("a program has no seat here");
    }
}
