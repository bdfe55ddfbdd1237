package io.orrery.link;

import io.orrery.base.Problem;
import io.orrery.daemon.Network;
import io.orrery.link.tree.Membership;
import io.orrery.linux.loop.EventLoop;
import io.orrery.linux.process.Limits;
import io.orrery.mca.Selector;
import io.orrery.mca.Settings;
import io.orrery.protocol.wire.WireValues;
import io.orrery.support.MemoryBudget;
import java.util.Optional;
import java.util.function.Consumer;

/** A ticket that this process has read. */
record DaemonTicket(Membership membership, Selector selector, String version) implements Network.Ticket {
    @Override
    public int daemon() {
        return membership.self();
    }

    @Override
    public String host() {
        return membership.nameOf(membership.self());
    }

    @Override
    public Settings settings() {
        return membership.settings();
    }

    @Override
    public Limits limits() {
        return WireValues.limits(membership.ticket().getLimits());
    }

    @Override
    public Network.Uplink open(EventLoop loop, MemoryBudget memory, Consumer<Optional<Problem>> onEnd) {
        return new DaemonUplink(loop, memory, membership, selector, version, onEnd);
    }
}
