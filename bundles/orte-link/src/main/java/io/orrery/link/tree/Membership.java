package io.orrery.link.tree;

import io.orrery.grpcomm.RoutingTree;
import io.orrery.mca.Settings;
import io.orrery.plm.DaemonLauncher;
import io.orrery.protocol.wire.Wire;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A daemon's place in one version of its virtual machine. The first daemons form a tree that never changes. Each later version
 * only adds children of the head, so a route that a job uses is the same in all versions, and the earlier daemons need not be
 * told of a new one.
 *
 * @param firstTree the tree of the first version
 * @param ticket what all daemons of this version are told
 * @param targets the ticket's hosts
 */
public record Membership(
        int self, RoutingTree firstTree, Wire.Ticket ticket, List<DaemonLauncher.Target> targets, Settings settings) {
    public static Membership of(int self, Wire.Ticket ticket, Settings settings) {
        List<DaemonLauncher.Target> targets = Tickets.targetsOf(ticket);
        return new Membership(
                self, Trees.of(settings, 1 + targets.size() - ticket.getJoined()), ticket, targets, settings);
    }

    /** Returns the next version, in which these have the next numbers. */
    public Membership with(List<DaemonLauncher.Target> more) {
        Wire.Ticket next = ticket.toBuilder()
                .setJoined(ticket.getJoined() + more.size())
                .setHosts(ticket.getHosts().concat(Tickets.encode(more)))
                .build();
        return new Membership(self, firstTree, next, Tickets.targetsOf(next), settings);
    }

    /** Returns the tree of this version. It has the daemons that have gone too. */
    public RoutingTree tree() {
        return Trees.reaching(firstTree, targets.size());
    }

    public String secret() {
        return ticket.getSecret();
    }

    public int parent() {
        return tree().parentOf(self);
    }

    public List<Integer> children() {
        return tree().childrenOf(self);
    }

    /** Returns the daemons that this one starts at first. */
    public List<Integer> toStart() {
        return ticket.getAlongTree()
                ? children()
                : IntStream.range(1, self == Trees.HEAD ? firstTree.size() : 0)
                        .boxed()
                        .toList();
    }

    public String nameOf(int daemon) {
        return daemon == Trees.HEAD ? ticket.getHeadName() : targetOf(daemon).host();
    }

    public DaemonLauncher.Target targetOf(int daemon) {
        return targets.get(daemon - 1);
    }
}
