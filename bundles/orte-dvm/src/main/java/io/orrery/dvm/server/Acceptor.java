package io.orrery.dvm.server;

import static java.util.Objects.requireNonNull;

import io.orrery.dvm.protocol.DvmAddress;
import io.orrery.linux.SystemError;
import io.orrery.linux.descriptor.Descriptors;
import io.orrery.linux.loop.EventLoop;
import io.orrery.linux.process.ThisProcess;
import io.orrery.linux.socket.Tcp;
import io.orrery.linux.socket.UnixSockets;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Accepts a connection only when there is a seat for it. While the DVM is full, the main socket is still answered from
 * the spare seats, and the queue's socket is left alone. Confined to the loop.
 */
final class Acceptor {
    private static final Duration AFTER_FAILED_ACCEPT = Duration.ofMillis(100);

    /** Takes an accepted socket of this user's. */
    interface Receiver {
        void open(int socket, int pid, Admission.Seat seat, boolean fromQueue);
    }

    private final EventLoop loop;
    private final Receiver receiver;
    private final ListeningSocket main;
    private final ListeningSocket queue;
    private final DvmAddress.Listeners listeners;
    private boolean closed;

    Acceptor(EventLoop loop, DvmAddress.Listeners listeners, Admission admission, Receiver receiver) {
        this.loop = loop;
        this.receiver = receiver;
        this.listeners = listeners;
        queue = new ListeningSocket(listeners.queue(), true, admission::trySeat);
        // A newcomer does not get a seat ahead of those in the queue.
        main = new ListeningSocket(
                listeners.main(),
                false,
                () -> queue.isWatched() ? admission.trySeat().or(admission::trySpareSeat) : admission.trySpareSeat());
    }

    /** Call it at the start, and whenever a seat may have become free. */
    void resume() {
        queue.resume();
        main.resume();
    }

    /** Frees the DVM's name, and sends away those who wait. */
    void close() {
        if (!closed) {
            closed = true;
            Stream.of(main, queue).filter(ListeningSocket::isWatched).forEach(ListeningSocket::pause);
            listeners.close();
        }
    }

    /** One listening socket. It is watched unless clients wait there for whom no seat is free. */
    private final class ListeningSocket {
        private final Tcp.Listener listener;
        private final boolean isQueue;
        private final Supplier<Optional<Admission.Seat>> seats;
        private EventLoop.@Nullable Watch watch;

        ListeningSocket(Tcp.Listener listener, boolean isQueue, Supplier<Optional<Admission.Seat>> seats) {
            this.listener = listener;
            this.isQueue = isQueue;
            this.seats = seats;
        }

        boolean isWatched() {
            return watch != null;
        }

        void resume() {
            if (watch == null && !closed) {
                watch = loop.onReadable(listener.fd(), this::acceptOne);
                while (watch != null && acceptOne()) {
                    // Those who have waited get the free seats now, before the loop looks at anyone else.
                }
            }
        }

        private void pause() {
            requireNonNull(watch).detach();
            watch = null;
        }

        /** Returns whether a client was taken from the backlog. */
        private boolean acceptOne() {
            Admission.Seat seat = seats.get().orElse(null);
            if (seat == null) {
                pause();
                return false;
            }
            int socket = Descriptors.NONE;
            try {
                socket = Tcp.accept(listener);
            } catch (SystemError outOfDescriptors) {
                // Something else has used them up, and will not say when it gives them back.
                pause();
                loop.after(AFTER_FAILED_ACCEPT, this::resume);
            }
            Optional<UnixSockets.Peer> peer =
                    UnixSockets.peerOf(socket).filter(process -> process.user() == ThisProcess.userId());
            if (peer.isPresent()) {
                receiver.open(socket, peer.get().pid(), seat, isQueue);
            } else {
                Descriptors.close(socket);
                seat.leave();
            }
            return socket != Descriptors.NONE;
        }
    }
}
