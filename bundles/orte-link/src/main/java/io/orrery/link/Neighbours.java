package io.orrery.link;

import io.orrery.link.collectives.Envelope;
import io.orrery.link.transport.Link;
import io.orrery.link.transport.Message;
import io.orrery.link.tree.Membership;
import io.orrery.link.tree.Trees;
import io.orrery.protocol.wire.Wire;
import io.orrery.support.MemoryBudget;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;

/** A daemon's links to its parent and its children, under its mesh. Confined to the event loop. */
final class Neighbours {
    private final Membership membership;
    private final Traffic traffic;
    private final BiConsumer<Integer, String> onBroken;
    private final Map<Integer, Link> links = new HashMap<>();

    /** A child may report before this daemon has found its own parent. */
    private final List<Envelope<Wire.Payload>> forParent = new ArrayList<>();

    private boolean hadParent;

    Neighbours(Membership membership, Traffic traffic, BiConsumer<Integer, String> onBroken) {
        this.membership = membership;
        this.traffic = traffic;
        this.onBroken = onBroken;
    }

    void attach(int neighbour, Link link) {
        links.put(neighbour, link);
        link.handOver(new Link.Owner() {
            @Override
            public Optional<MemoryBudget.Account> admit(int job, int bytes) {
                return traffic.admit(job, bytes);
            }

            @Override
            public void onMessage(Link from, Message message) {
                traffic.receive(message);
            }

            @Override
            public void onBroken(Link broken, String reason) {
                links.remove(neighbour);
                Neighbours.this.onBroken.accept(neighbour, reason);
            }
        });
        // Users suspend the launcher. Any other daemon that falls silent is given up by its parent, so its children
        // must end.
        if (neighbour == Trees.HEAD) {
            link.allowPeerToPause();
        }
        if (neighbour == membership.parent()) {
            hadParent = true;
            forParent.forEach(envelope -> traffic.send(envelope, link::send));
            forParent.clear();
        }
    }

    /** Closes the link to a child, which then ends. Nobody is told. */
    void detach(int child) {
        Link link = links.remove(child);
        if (link != null) {
            link.close();
        }
    }

    void transmit(int neighbour, Envelope<Wire.Payload> envelope) {
        Link link = links.get(neighbour);
        if (link != null) {
            traffic.send(envelope, link::send);
        } else if (neighbour == membership.parent() && !hadParent) {
            forParent.add(envelope);
        }
    }

    void close() {
        links.values().forEach(Link::close);
        links.clear();
    }
}
