package io.orrery.link;

import static java.util.Objects.requireNonNull;

import io.orrery.base.ProblemException;
import io.orrery.daemon.DebugLog;
import io.orrery.link.collectives.Envelope;
import io.orrery.link.collectives.PeerLinks;
import io.orrery.link.transport.Acceptor;
import io.orrery.link.transport.Credentials;
import io.orrery.link.transport.Dialer;
import io.orrery.link.transport.Link;
import io.orrery.link.transport.Message;
import io.orrery.link.transport.Pauses;
import io.orrery.link.transport.Ports;
import io.orrery.link.tree.Membership;
import io.orrery.linux.loop.EventLoop;
import io.orrery.mca.ValueType;
import io.orrery.mca.Variable;
import io.orrery.protocol.wire.Wire;
import io.orrery.support.MemoryBudget;
import io.orrery.support.Timeouts;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The connections under a daemon's {@link PeerLinks}. They are links like the tree's. Steps go from the daemon that has dialled, and an
 * empty message comes back for each. Confined to the event loop.
 */
final class PeerSockets implements PeerLinks.Sockets {
    static final Variable<Integer> LIMIT = Variable.of(
                    "oob_tcp_peer_links",
                    ValueType.intBetween(0, 1024),
                    32,
                    "How many links a daemon may dial outside the tree, and how many it accepts, for the fences of rcd and brks")
            .atLevel(5)
            .with(Variable.Flag.PER_DVM);

    /** A fence waits so long for a link, and then takes the tree. */
    private static final Duration PATIENCE = Duration.ofSeconds(2);

    private final EventLoop loop;
    private final Membership membership;
    private final Pauses pauses;
    private final Credentials credentials;
    private final Traffic traffic;
    private final Supplier<PeerLinks> peers;
    private final Map<Integer, Dialled> dialled = new HashMap<>();

    /** The longest unused first. */
    private final Set<Link> accepted = new LinkedHashSet<>();

    private @Nullable Acceptor acceptor;
    private boolean closed;

    PeerSockets(
            EventLoop loop,
            Membership membership,
            Pauses pauses,
            Credentials credentials,
            Traffic traffic,
            Supplier<PeerLinks> peers) {
        this.loop = loop;
        this.membership = membership;
        this.pauses = pauses;
        this.credentials = credentials;
        this.traffic = traffic;
        this.peers = peers;
    }

    @Override
    public int limit() {
        return closed ? 0 : membership.settings().get(LIMIT);
    }

    @Override
    public byte[] listen() {
        try {
            if (acceptor == null && limit() > 0) {
                acceptor = new Acceptor(
                        loop, Ports.open(membership.settings()), membership, credentials, (link, hello) -> adopt(link));
            }
        } catch (ProblemException e) {
            trace("cannot listen for peers: " + e.problem().summary());
        }
        return Wire.Hello.newBuilder()
                .addAllAddresses(acceptor == null ? List.of() : acceptor.addresses())
                .build()
                .toByteArray();
    }

    private void adopt(Link link) {
        if (acceptor == null) {
            link.close();
            return;
        }
        if (accepted.size() >= limit()) {
            Link oldest = accepted.iterator().next();
            accepted.remove(oldest);
            oldest.close();
        }
        accepted.add(link);
        link.handOver(new Link.Owner() {
            @Override
            public Optional<MemoryBudget.Account> admit(int job, int bytes) {
                return traffic.admit(job, bytes);
            }

            @Override
            public void onMessage(Link from, Message message) {
                accepted.remove(link);
                accepted.add(link);
                link.send(new Message(Message.Kind.CONTROL, message.job(), List.of(new byte[0])));
                traffic.receive(message);
            }

            @Override
            public void onBroken(Link broken, String reason) {
                accepted.remove(link);
            }
        });
    }

    @Override
    public void dial(int peer, byte[] address) {
        try {
            dialled.put(peer, new Dialled(peer, Wire.Hello.parseFrom(address).getAddressesList()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    @SuppressWarnings("unchecked") // A step holds no payload.
    public void send(int peer, Envelope.Gather<?> step) {
        Dialled call = dialled.get(peer);
        if (call != null) {
            traffic.send(
                    new Envelope<>(membership.self(), peer, false, (Envelope.Gather<Wire.Payload>) step),
                    requireNonNull(call.link)::send);
        }
    }

    @Override
    public void hangUp(int peer) {
        Dialled call = dialled.remove(peer);
        if (call != null) {
            call.close();
        }
    }

    @Override
    public void stopListening() {
        if (acceptor != null) {
            acceptor.close();
            acceptor = null;
        }
        accepted.forEach(Link::close);
        accepted.clear();
    }

    void close() {
        closed = true;
        stopListening();
        dialled.values().forEach(Dialled::close);
        dialled.clear();
    }

    private void trace(String text) {
        var debug = new DebugLog(membership.settings());
        if (debug.tracesDaemons()) {
            debug.log("daemon " + membership.self() + " " + text);
        }
    }

    private final class Dialled implements Link.Owner {
        private final int peer;
        private final Dialer dialer;
        private @Nullable Link link;

        Dialled(int peer, List<Wire.Address> addresses) {
            this.peer = peer;
            var call = new Dialer.Call(
                    peer, "daemon " + peer, addresses, Timeouts.heartbeat(membership.settings()), PATIENCE);
            dialer =
                    new Dialer(loop, pauses, credentials, call, this::onConnected, problem -> onEnded(problem.cause()));
        }

        private void onConnected(Link connected) {
            trace("has a peer link to daemon " + peer);
            link = connected;
            connected.handOver(this);
            connected.send(Message.control(
                    Wire.Hello.newBuilder().setDaemon(membership.self()).build().toByteArray()));
            peers.get().onOpened(peer);
        }

        @Override
        public void onMessage(Link from, Message message) {
            peers.get().onAcknowledged(peer, message.job());
        }

        @Override
        public void onBroken(Link broken, String reason) {
            onEnded(reason);
        }

        /** A link may break inside a call to send, so the news waits for the loop's next turn. */
        private void onEnded(String reason) {
            loop.execute(() -> {
                if (dialled.remove(peer, this)) {
                    trace("has no peer link to daemon " + peer + ": " + reason);
                    peers.get().onClosed(peer);
                }
            });
        }

        void close() {
            dialer.end();
            if (link != null) {
                link.close();
            }
        }
    }
}
