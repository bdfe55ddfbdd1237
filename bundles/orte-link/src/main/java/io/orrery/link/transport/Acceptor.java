package io.orrery.link.transport;

import io.orrery.base.ProblemException;
import io.orrery.headline.Headline;
import io.orrery.link.tree.Membership;
import io.orrery.linux.SystemError;
import io.orrery.linux.descriptor.Descriptors;
import io.orrery.linux.loop.EventLoop;
import io.orrery.linux.process.ThisProcess;
import io.orrery.linux.socket.Tcp;
import io.orrery.protocol.wire.Wire;
import io.orrery.support.Reasons;
import io.orrery.support.Timeouts;
import java.io.IOException;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.HexFormat;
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
    private final List<Tcp.Listener> listeners = new ArrayList<>();
    private final List<Wire.Address> addresses = new ArrayList<>();
    private final List<EventLoop.Watch> watches = new ArrayList<>();
    private final Set<Link> callers = new LinkedHashSet<>();

    /** Binds, off the loop. A daemon that nobody will dial listens nowhere. */
    public Acceptor(
            EventLoop loop, Membership membership, Credentials credentials, BiConsumer<Link, Wire.Hello> onHello) {
        this.loop = loop;
        this.membership = membership;
        this.credentials = credentials;
        this.onHello = onHello;
        try {
            for (InetAddress address : membership.children().isEmpty()
                    ? List.<InetAddress>of()
                    : Interfaces.usable(membership.settings())) {
                listen(HexFormat.of().formatHex(address.getAddress()));
            }
        } catch (IOException e) {
            listeners.forEach(listener -> Descriptors.close(listener.fd()));
            throw new ProblemException(
                    Headline.CANNOT_LISTEN_FOR_DAEMONS.with(ThisProcess.hostName()),
                    Reasons.of(e),
                    "name a working interface with --mca oob_tcp_if_include");
        }
        loop.execute(() ->
                listeners.forEach(listener -> watches.add(loop.onReadable(listener.fd(), () -> accept(listener)))));
    }

    private void listen(String address) throws SystemError {
        Tcp.Listener listener = Tcp.listen(address);
        listeners.add(listener);
        addresses.add(Wire.Address.newBuilder()
                .setHex(address)
                .setPort(listener.port())
                .build());
    }

    public List<Wire.Address> addresses() {
        return addresses;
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
        watches.forEach(EventLoop.Watch::close);
        callers.forEach(Link::close);
        callers.clear();
    }
}
