package io.orrery.rank.impl;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.orrery.base.ProblemException;
import io.orrery.pmi.Commits;
import io.orrery.pmix.Connection;
import io.orrery.pmix.Scope;
import io.orrery.topo.CpuSet;
import io.orrery.topo.Locality;
import io.orrery.topo.Topology;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/** The cache of what peers have put, and of what they share with this rank. Safe from any thread. */
final class PeerData {
    static final String CPUSET_KEY = "pmix.cpuset";

    private final Connection connection;
    private final Caller caller;
    private final Fences fences;
    private final CpuSet ownCpus;
    private final Supplier<Optional<Topology>> machine;
    private final Map<Integer, Peer> peers = new ConcurrentHashMap<>();
    private final Map<Integer, Locality> localities = new ConcurrentHashMap<>();

    private static final class Peer {
        final Map<String, ByteBuffer> values = new HashMap<>();
        int commits;
        long fencesSeen = -1;
    }

    PeerData(
            Connection connection, Caller caller, Fences fences, CpuSet ownCpus, Supplier<Optional<Topology>> machine) {
        this.connection = connection;
        this.caller = caller;
        this.fences = fences;
        this.ownCpus = ownCpus;
        this.machine = machine;
    }

    /** A miss fetches all that the peer has put since it was last asked. */
    Optional<ByteBuffer> get(int rank, String key) {
        long shared = fences.awaitSharedWith(rank);
        boolean reachable = connection.abilities().contains(Connection.Ability.ON_DEMAND)
                && fences.awaitSharedWith(connection.identity().rank()) > 0;
        if (shared == 0 && !reachable) {
            throw new ProblemException(
                    "cannot get '" + key + "' from rank " + rank,
                    "this rank has shared no fence with it",
                    "fence first");
        }
        Peer peer = peers.computeIfAbsent(rank, unseen -> new Peer());
        synchronized (peer) {
            if (peer.fencesSeen != shared) {
                Scope hidden = isLocal(rank) ? Scope.REMOTE : Scope.LOCAL;
                for (byte[] commit : caller.call(() -> connection.fetch(rank, peer.commits))) {
                    Commits.decode(commit).stream()
                            .filter(put -> put.scope() != hidden)
                            .forEach(put -> peer.values.put(put.key(), put.value()));
                    peer.commits++;
                }
                peer.fencesSeen = shared;
            }
            return Optional.ofNullable(peer.values.get(key));
        }
    }

    Locality locality(int rank) {
        if (rank == connection.identity().rank()) {
            return Locality.ALL_LOCAL;
        }
        if (!isLocal(rank)) {
            return Locality.NON_LOCAL;
        }
        if (!connection.abilities().contains(Connection.Ability.DATA)) {
            return Locality.SAME_NODE;
        }
        return localities.computeIfAbsent(rank, unseen -> {
            CpuSet theirs = CpuSet.parse(get(rank, CPUSET_KEY)
                    .map(text -> US_ASCII.decode(text.duplicate()).toString())
                    .orElse(""));
            return machine.get()
                    .map(topology -> Locality.between(topology, ownCpus, theirs))
                    .orElse(Locality.SAME_NODE);
        });
    }

    private boolean isLocal(int rank) {
        return Collections.binarySearch(connection.identity().localRanks(), rank) >= 0;
    }
}
