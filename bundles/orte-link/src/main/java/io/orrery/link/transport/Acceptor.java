package io.orrery.link.transport;

import io.orrery.link.tree.Membership;
import io.orrery.linux.SystemError;
import io.orrery.linux.descriptor.Descriptors;
import io.orrery.linux.loop.EventLoop;
import io.orrery.linux.socket.Tcp;
import io.orrery.protocol.wire.Wire;
import io.orrery.support.Timeouts;
import java.io.IOException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;

/** Listens for daemons. Whoever has not proved itself can hold only a little, and only for a while. */
public final class Acceptor implements Link.Owner {
    /** Past this the oldest is dropped. A daemon that is dropped dials again. */
    private static final int MAX_CALLERS = 128;

    private final EventLoop loop;
    private final Membership membership;
    private final Credentials credentials;
    private final BiConsumer<Link, Wire.Hello> onHello;
    private final Ports ports;
    private final Set<Link> callers = new LinkedHashSet<>();

    /** Takes over the ports. It may be made off the loop. */
    public Acceptor(
            EventLoop loop,
            Ports ports,
            Membership membership,
            Credentials credentials,
            BiConsumer<Link, Wire.Hello> onHello) {
        this.loop = loop;
        this.ports = ports;
        this.membership = membership;
        this.credentials = credentials;
        this.onHello = onHello;
        loop.execute(() -> ports.watch(loop, this::accept));
    }

    public List<Wire.Address> addresses() {
        return ports.addresses();
    }

    private void accept(Tcp.Listener listener) {
        if (callers.size() >= MAX_CALLERS) {
            dropOldest();
        }
        try {
            int fd = Tcp.accept(listener);
            if (fd != Descriptors.NONE) {
                callers.add(new Link(
                        loop,
                        fd,
                        credentials,
                        membership.self(),
                        false,
                        Timeouts.heartbeat(membership.settings()),
                        this));
            }
        } catch (SystemError outOfDescriptors) {
            dropOldest();
        }
    }

    private void dropOldest() {
        callers.stream().findFirst().ifPresent(oldest -> {
            oldest.close();
            callers.remove(oldest);
        });
    }

    @Override
    public void onProved(Link link) {
        callers.remove(link);
    }

    @Override
    public void onMessage(Link link, Message message) throws IOException {
        onHello.accept(link, Wire.Hello.parseFrom(message.parts().get(0)));
    }

    @Override
    public void onBroken(Link link, String reason) {
        callers.remove(link);
    }

    /** Stops listening, once all that will dial have. */
    public void close() {
        ports.close();
        callers.forEach(Link::close);
        callers.clear();
    }
}
