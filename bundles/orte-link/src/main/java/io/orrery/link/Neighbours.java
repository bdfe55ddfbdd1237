package io.orrery.link;

import io.orrery.link.collectives.Envelope;
import io.orrery.link.transport.Link;
import io.orrery.link.tree.Membership;
import io.orrery.linux.loop.EventLoop;
import io.orrery.protocol.wire.Wire;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** A daemon's links to its parent and its children, under its mesh. Confined to the event loop. */
final class Neighbours {
    private final Membership membership;
    private final EnvelopeCodec codec;
    private final Consumer<Envelope<Wire.Payload>> onEnvelope;
    private final BiConsumer<Integer, String> onBroken;
    private final Map<Integer, Link> links = new HashMap<>();

    /** A child may report before this daemon has found its own parent. */
    private final List<Link.Outgoing> forParent = new ArrayList<>();

    private boolean hadParent;

    Neighbours(
            EventLoop loop,
            Membership membership,
            Consumer<Envelope<Wire.Payload>> onEnvelope,
            BiConsumer<Integer, String> onBroken) {
        codec = new EnvelopeCodec(loop);
        this.membership = membership;
        this.onEnvelope = onEnvelope;
        this.onBroken = onBroken;
    }

    void attach(int neighbour, Link link) {
        links.put(neighbour, link);
        link.handOver(new Link.Owner() {
            @Override
            public void onFrame(Link from, Wire.Frame frame) {
                onEnvelope.accept(EnvelopeCodec.decode(frame.getEnvelope()));
            }

            @Override
            public void onBroken(Link broken, String reason) {
                links.remove(neighbour);
                Neighbours.this.onBroken.accept(neighbour, reason);
            }
        });
        if (neighbour == membership.parent()) {
            hadParent = true;
            forParent.forEach(link::send);
            forParent.clear();
        }
    }

    void transmit(int neighbour, Envelope<Wire.Payload> envelope) {
        Link link = links.get(neighbour);
        if (link != null) {
            link.send(codec.encode(envelope));
        } else if (neighbour == membership.parent() && !hadParent) {
            forParent.add(codec.encode(envelope));
        }
    }

    void close() {
        links.values().forEach(Link::close);
        links.clear();
    }
}
