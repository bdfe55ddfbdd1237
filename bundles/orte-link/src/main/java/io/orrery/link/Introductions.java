package io.orrery.link;

import io.orrery.link.transport.Link;
import io.orrery.link.transport.Message;
import io.orrery.link.tree.Membership;
import io.orrery.protocol.wire.Wire;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;

/**
 * Answers the daemons that dial this one. A child is kept. Where one command starts all daemons they all dial the
 * head, which sends each on to its parent as soon as that has dialled too. Confined to the event loop.
 */
final class Introductions {
    private final Membership membership;
    private final BiConsumer<Integer, Link> onChild;
    private final Map<Integer, List<Wire.Address>> addresses = new HashMap<>();
    private final Map<Integer, List<Link>> waitingFor = new HashMap<>();

    Introductions(Membership membership, BiConsumer<Integer, Link> onChild) {
        this.membership = membership;
        this.onChild = onChild;
    }

    void onHello(Link link, Wire.Hello hello) {
        int daemon = hello.getDaemon();
        if (daemon <= membership.self()
                || daemon >= membership.tree().size()
                || addresses.putIfAbsent(daemon, hello.getAddressesList()) != null) {
            link.close();
            return;
        }
        int parent = membership.tree().parentOf(daemon);
        if (parent == membership.self()) {
            link.send(welcome(List.of()));
            onChild.accept(daemon, link);
        } else {
            waitingFor.computeIfAbsent(parent, first -> new ArrayList<>()).add(link);
        }
        for (int known : List.of(parent, daemon)) {
            List<Wire.Address> where = addresses.get(known);
            if (where != null && waitingFor.containsKey(known)) {
                waitingFor.remove(known).forEach(child -> child.send(welcome(where)));
            }
        }
    }

    /** @param parent where the caller's parent listens; empty if that is this daemon */
    static Message welcome(List<Wire.Address> parent) {
        return Message.control(
                Wire.Welcome.newBuilder().addAllParent(parent).build().toByteArray());
    }

    void close() {
        waitingFor.values().forEach(links -> links.forEach(Link::close));
    }
}
