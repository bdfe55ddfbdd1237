package io.orrery.link.transport;

import io.orrery.base.ProblemException;
import io.orrery.headline.Headline;
import io.orrery.linux.SystemError;
import io.orrery.linux.descriptor.Descriptors;
import io.orrery.linux.loop.EventLoop;
import io.orrery.linux.process.ThisProcess;
import io.orrery.linux.socket.Tcp;
import io.orrery.mca.Settings;
import io.orrery.protocol.wire.Wire;
import io.orrery.support.Reasons;
import java.io.IOException;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Consumer;

/** One listening socket on each of a daemon's addresses. Callers wait in their backlogs until an {@link Acceptor} takes them. */
public final class Ports {
    private final List<Tcp.Listener> unwatched = new ArrayList<>();
    private final List<EventLoop.Watch> watches = new ArrayList<>();
    private final List<Wire.Address> addresses = new ArrayList<>();

    private Ports() {}

    /** For a daemon that nobody will dial. */
    public static Ports none() {
        return new Ports();
    }

    /** @throws ProblemException if no interface can be used */
    public static Ports open(Settings settings) {
        var ports = new Ports();
        try {
            for (InetAddress address : Interfaces.usable(settings)) {
                ports.listen(HexFormat.of().formatHex(address.getAddress()));
            }
            return ports;
        } catch (IOException e) {
            ports.close();
            throw new ProblemException(
                    Headline.CANNOT_LISTEN_FOR_DAEMONS.with(ThisProcess.hostName()),
                    Reasons.of(e),
                    "name a working interface with --mca oob_tcp_if_include");
        }
    }

    private void listen(String address) throws SystemError {
        Tcp.Listener listener = Tcp.listen(address);
        unwatched.add(listener);
        addresses.add(Wire.Address.newBuilder()
                .setHex(address)
                .setPort(listener.port())
                .build());
    }

    public List<Wire.Address> addresses() {
        return addresses;
    }

    /** From now on they are confined to the loop. */
    void watch(EventLoop loop, Consumer<Tcp.Listener> onCaller) {
        unwatched.forEach(listener -> watches.add(loop.onReadable(listener.fd(), () -> onCaller.accept(listener))));
        unwatched.clear();
    }

    public void close() {
        unwatched.forEach(listener -> Descriptors.close(listener.fd()));
        unwatched.clear();
        watches.forEach(EventLoop.Watch::close);
        watches.clear();
    }
}
