package io.orrery.wireup.pmix;

import static java.util.Objects.requireNonNull;

import io.orrery.linux.SystemError;
import io.orrery.linux.descriptor.Descriptors;
import io.orrery.linux.loop.EventLoop;
import io.orrery.linux.socket.Tcp;
import org.jspecify.annotations.Nullable;

/**
 * The port on which one job's clients connect. Most jobs have none, and then it is passed on to the next job without
 * waking the component's loop. Safe from any thread.
 */
final class Entrance {
    private final EventLoop loop;
    private final Tcp.Listener listener;
    private EventLoop.@Nullable Watch watch;
    private @Nullable PmixSession session;
    private boolean used;

    Entrance(EventLoop loop) throws SystemError {
        this.loop = loop;
        listener = Tcp.listen(Tcp.LOOPBACK);
        loop.execute(() -> watch = loop.onReadable(listener.fd(), this::accept));
    }

    int port() {
        return listener.port();
    }

    synchronized void serve(PmixSession next) {
        session = next;
    }

    /** Ends its service to the job, and returns whether anyone has come. */
    synchronized boolean release() {
        session = null;
        return used;
    }

    private synchronized @Nullable PmixSession enter() {
        used |= session != null;
        return session;
    }

    private void accept() {
        PmixSession host = enter();
        try {
            int fd = Tcp.accept(listener);
            if (host == null) {
                Descriptors.close(fd);
            } else if (fd != Descriptors.NONE) {
                host.guard(() -> host.onConnected(fd));
            }
        } catch (SystemError e) {
            if (host != null) {
                host.giveUp(e);
            }
        }
    }

    void close() {
        loop.execute(() -> requireNonNull(watch).close());
    }
}
