package io.orrery.rank.impl;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.orrery.base.RawText;
import io.orrery.linux.process.ThisProcess;
import io.orrery.mca.Lease;
import io.orrery.mca.Selection;
import io.orrery.mca.Selector;
import io.orrery.mca.Settings;
import io.orrery.pmix.Connection;
import io.orrery.pmix.Pmix;
import io.orrery.pmix.Scope;
import io.orrery.topo.CpuSet;
import io.orrery.topo.Topology;
import io.orrery.topo.TopologySource;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** The connection through one component, with the data that has gone over it. */
final class Session {
    final Caller caller;
    final Connection connection;
    final Fences fences;
    final PeerData peers;

    /** Whether a sender has asked that the next exchange block. */
    final AtomicBoolean synchronousExchange = new AtomicBoolean();

    private final Settings settings;
    private final Selector selector;
    private @Nullable Topology machine;

    Session(Lease<Pmix> lease, Settings settings, Selector selector) {
        this.settings = settings;
        this.selector = selector;
        caller = new Caller(lease);
        try {
            connection = caller.call(() -> lease.get().connect(settings));
        } catch (RuntimeException e) {
            caller.close();
            throw e;
        }
        fences = new Fences(connection, caller, settings);
        CpuSet cpus = CpuSet.of(ThisProcess.allowedCpus());
        peers = new PeerData(connection, caller, fences, cpus, this::machine);
        Scope shared = connection.abilities().contains(Connection.Ability.DATA) ? Scope.GLOBAL : Scope.INTERNAL;
        fences.put(shared, "pmix.hname", RawText.encode(ThisProcess.hostName()));
        fences.put(
                shared == Scope.GLOBAL ? Scope.LOCAL : shared,
                PeerData.CPUSET_KEY,
                cpus.toString().getBytes(US_ASCII));
    }

    /** Loaded at the first question about a neighbour. */
    private synchronized Optional<Topology> machine() {
        if (machine == null) {
            try (Selection<TopologySource> sources = selector.select(TopologySource.FRAMEWORK, settings)) {
                machine = sources.winners().isEmpty()
                        ? null
                        : sources.winners().get(0).get().discover(settings);
            }
        }
        return Optional.ofNullable(machine);
    }

    void close() {
        try (caller) {
            fences.awaitSharedWith(connection.identity().rank());
            caller.run(connection::close);
        }
    }
}
