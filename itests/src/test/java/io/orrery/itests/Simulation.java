package io.orrery.itests;

import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.base.Problem;
import io.orrery.grpcomm.Contribution;
import io.orrery.grpcomm.Grpcomm;
import io.orrery.grpcomm.RoutingTree;
import io.orrery.grpcomm.brks.Bruck;
import io.orrery.grpcomm.direct.Direct;
import io.orrery.grpcomm.rcd.RecursiveDoubling;
import io.orrery.link.collectives.Algorithm;
import io.orrery.link.collectives.Envelope;
import io.orrery.link.collectives.Mesh;
import io.orrery.link.collectives.PeerLinks;
import io.orrery.link.tree.Trees;
import io.orrery.mca.Lease;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** The real routing and collective classes on a fake network. A link keeps its order, and each has its own delays. */
final class Simulation {
    static final Map<String, Algorithm> COMPONENTS = Map.of(
            "direct", algorithm("direct", new Direct()),
            "rcd", algorithm("rcd", new RecursiveDoubling()),
            "brks", algorithm("brks", new Bruck()));

    private record Installed(String name, Grpcomm get) implements Lease<Grpcomm> {
        @Override
        public void onRevoked(Consumer<Problem> listener) {}

        @Override
        public void close() {}
    }

    private record Event(long time, long sequence, Runnable action) {}

    final List<Mesh<String>> daemons = new ArrayList<>();
    final Map<Integer, List<String>> delivered = new HashMap<>();
    final BitSet dead = new BitSet();

    /** How many steps of rcd and brks have taken the tree to other than a neighbour. */
    int detours;

    /** To how many peers a daemon may have links. */
    int peerLimit = 32;

    /** One in so many dials fails, and one in so many messages of a peer link is its last. With 0, none is. */
    int peerFaults;

    final BitSet listening = new BitSet();

    /** What collectives sent, without the hops between and the exchange of addresses. */
    long messages;

    int rounds;

    /** How often a daemon has counted memory and not given it back. */
    int holds;

    /** The same for peers' addresses, which have one byte here. */
    int addressHolds;

    private final Random random;
    private final RoutingTree tree;
    private final PriorityQueue<Event> events =
            new PriorityQueue<>(Comparator.comparingLong(Event::time).thenComparingLong(Event::sequence));
    private final Map<Long, Long> linkFreeAt = new HashMap<>();
    private final Map<Long, PeerLink> peerLinks = new HashMap<>();
    private long now;
    private long sequence;

    Simulation(RoutingTree tree, Random random) {
        this(tree, 0, random);
    }

    /** @param joined how many daemons came after the first tree. Only the head is told of them. */
    Simulation(RoutingTree first, int joined, Random random) {
        tree = Trees.reaching(first, first.size() + joined - 1);
        this.random = random;
        IntStream.range(0, tree.size())
                .forEach(self -> daemons.add(new Mesh<>(
                        self,
                        first,
                        List.of(COMPONENTS.get("direct")),
                        new Mesh.Host<>() {
                            @Override
                            public void transmit(int neighbour, Envelope<String> envelope) {
                                assertThat(tree.parentOf(self) == neighbour || tree.parentOf(neighbour) == self)
                                        .isTrue();
                                if (envelope.from() == self
                                        && envelope.body() instanceof Envelope.Gather<String> step) {
                                    count(step);
                                    detours += envelope.to() == neighbour
                                                    || step.algorithm().equals("direct")
                                            ? 0
                                            : 1;
                                }
                                overLink(
                                        self,
                                        neighbour,
                                        () -> daemons.get(neighbour).route(envelope));
                            }

                            @Override
                            public void deliver(int from, String payload) {
                                delivered
                                        .computeIfAbsent(self, first -> new ArrayList<>())
                                        .add(payload);
                            }

                            @Override
                            public void onDirect(Envelope.Direct<String> message) {
                                throw new AssertionError("nothing here sends one");
                            }

                            @Override
                            public Runnable hold(int job, List<Contribution> contributions) {
                                if (contributions.get(0).bytes().capacity() == 1) {
                                    addressHolds++;
                                    return () -> addressHolds--;
                                }
                                holds++;
                                return () -> holds--;
                            }

                            @Override
                            public void onLossReported(int daemon, Problem problem) {
                                daemons.get(self).announceLoss(daemon, problem);
                            }
                        },
                        new Sockets(self))));
        IntStream.range(first.size(), tree.size()).forEach(daemons.get(Trees.HEAD)::admit);
    }

    private void count(Envelope.Gather<?> step) {
        if (step.signature().channel().equals("test")) {
            messages++;
            rounds = Math.max(rounds, step.round() + 1);
        }
    }

    int openPeerLinks() {
        return peerLinks.size();
    }

    /** A link that breaks may have delivered any of its messages, and even delivers some after its dialler has given up. */
    private final class Sockets implements PeerLinks.Sockets {
        private final int self;
        private int open;

        Sockets(int self) {
            this.self = self;
        }

        @Override
        public int limit() {
            return peerLimit;
        }

        @Override
        public byte[] listen() {
            listening.set(self);
            return new byte[] {(byte) self};
        }

        @Override
        public void dial(int peer, byte[] address) {
            var link = new PeerLink();
            assertThat(address[0] == (byte) peer
                            && peerLinks.put(pair(self, peer), link) == null
                            && ++open <= peerLimit)
                    .isTrue();

            whileOpen(
                    peer,
                    link,
                    dead.get(peer) || isFault()
                            ? () -> close(peer)
                            : () -> daemons.get(self).peers().onOpened(peer));
        }

        @Override
        @SuppressWarnings("unchecked") // A step holds no payload.
        public void send(int peer, Envelope.Gather<?> step) {
            PeerLink link = peerLinks.get(pair(self, peer));
            count(step);
            link.broken |= isFault();
            boolean acknowledged = !link.broken;
            link.silent |= link.broken && random.nextBoolean();
            if (link.broken) {
                whileOpen(peer, link, () -> close(peer));
            }
            if (!link.silent) {
                link.freeAt = Math.max(link.freeAt, now + 1 + random.nextInt(300));
                at(link.freeAt, peer, () -> {
                    daemons.get(peer).route(new Envelope<>(self, peer, false, (Envelope.Gather<String>) step));
                    if (acknowledged) {
                        whileOpen(
                                peer,
                                link,
                                () -> daemons.get(self)
                                        .peers()
                                        .onAcknowledged(peer, step.signature().job()));
                    }
                });
            }
        }

        private boolean isFault() {
            return peerFaults > 0 && random.nextInt(peerFaults) == 0;
        }

        private void whileOpen(int peer, PeerLink link, Runnable news) {
            soon(self, () -> {
                if (link.equals(peerLinks.get(pair(self, peer)))) {
                    news.run();
                }
            });
        }

        private void close(int peer) {
            hangUp(peer);
            daemons.get(self).peers().onClosed(peer);
        }

        @Override
        public void hangUp(int peer) {
            peerLinks.remove(pair(self, peer));
            open--;
        }

        @Override
        public void stopListening() {
            listening.clear(self);
        }
    }

    private static final class PeerLink {
        long freeAt;
        boolean broken;
        boolean silent;
    }

    private long pair(int from, int to) {
        return (long) from * tree.size() + to;
    }

    static Algorithm algorithm(String name, Grpcomm component) {
        return new Algorithm(new Installed(name, component), "simulated", trace -> {
            throw new AssertionError(trace);
        });
    }

    private void overLink(int from, int to, Runnable arrival) {
        long time = linkFreeAt.merge(pair(from, to), now + 1 + random.nextInt(100), Math::max);
        at(time, to, arrival);
    }

    /** Runs something on a daemon after a random while. */
    void soon(int daemon, Runnable action) {
        at(now + random.nextInt(300), daemon, action);
    }

    private void at(long time, int daemon, Runnable action) {
        events.add(new Event(time, sequence++, () -> {
            if (!dead.get(daemon)) {
                action.run();
            }
        }));
    }

    /** Its neighbours see their links close, and each of its children then ends in turn. */
    void kill(int daemon) {
        var problem = new Problem("lost " + daemon, "", "");
        dead.set(daemon);
        if (daemon != Trees.HEAD) {
            overLink(
                    daemon,
                    tree.parentOf(daemon),
                    () -> daemons.get(tree.parentOf(daemon)).reportLoss(daemon, problem));
        }
        tree.childrenOf(daemon)
                .forEach(child -> overLink(daemon, child, () -> {
                    daemons.get(child).onCutOff(problem);
                    kill(child);
                }));
    }

    void run() {
        for (Event event = events.poll(); event != null; event = events.poll()) {
            now = event.time();
            event.action().run();
        }
    }
}
