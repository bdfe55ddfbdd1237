package io.orrery.link.tree;

import io.orrery.grpcomm.RoutingTree;
import io.orrery.mca.Settings;
import io.orrery.plm.DaemonLauncher;
import io.orrery.protocol.wire.Wire;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A daemon's place in its virtual machine.
 *
 * @param ticket what all daemons of the machine are told
 */
public record Membership(int self, RoutingTree tree, Wire.Ticket ticket, Settings settings) {
    public static Membership of(int self, Wire.Ticket ticket, Settings settings) {
        int size = ticket.getHostsCount() + 1;
        RoutingTree first = Trees.of(settings, size - ticket.getSpare());
        return new Membership(self, ticket.getSpare() == 0 ? first : new Trees.Extended(first, size), ticket, settings);
    }

    /** Returns the number of the first daemon that starts only when the machine grows. */
    public int firstSpare() {
        return tree.size() - ticket.getSpare();
    }

    public String secret() {
        return ticket.getSecret();
    }

    public int parent() {
        return tree.parentOf(self);
    }

    public List<Integer> children() {
        return tree.childrenOf(self);
    }

    /** Returns the daemons that this one starts at first. */
    public List<Integer> toStart() {
        return (ticket.getAlongTree()
                        ? children().stream()
                        : IntStream.range(1, self == Trees.HEAD ? tree.size() : 0)
                                .boxed())
                .filter(daemon -> daemon < firstSpare())
                .toList();
    }

    public String nameOf(int daemon) {
        return daemon == Trees.HEAD
                ? ticket.getHeadName()
                : ticket.getHosts(daemon - 1).getName();
    }

    public DaemonLauncher.Target targetOf(int daemon) {
        return new DaemonLauncher.Target(
                nameOf(daemon), ticket.getHosts(daemon - 1).getUser());
    }
}
