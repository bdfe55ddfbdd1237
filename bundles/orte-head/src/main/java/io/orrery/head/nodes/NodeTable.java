package io.orrery.head.nodes;

import io.orrery.api.NodeDetails.State;
import io.orrery.placement.cluster.Cluster;
import io.orrery.placement.hosts.HostPool;
import io.orrery.protocol.NodeFacts;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Each node's daemon, hardware and state, and the cluster that follows from them. Only the event loop changes it. */
final class NodeTable {
    static final int NO_DAEMON = -1;

    private static final class Entry {
        int daemon = NO_DAEMON;
        /** Null until a daemon has reported. */
        @Nullable
        NodeFacts facts;

        State state = State.UP;
    }

    private final Site site;
    private final List<Entry> entries = new ArrayList<>();
    private final Map<Integer, Integer> nodeOfDaemon = new HashMap<>();
    private volatile Cluster cluster;

    NodeTable(Site site, long ownMemory) {
        this.site = site;
        cluster = site.assumedCluster(ownMemory);
        for (int node = 0; node < cluster.nodes().size(); node++) {
            var entry = new Entry();
            entry.state = cluster.unavailable().containsKey(node) ? State.UNUSED : State.UP;
            entries.add(entry);
        }
    }

    /** Until a node's daemon has reported, it is taken to have this machine's hardware. Safe from any thread. */
    Cluster cluster() {
        return cluster;
    }

    /** Safe from any thread. */
    synchronized Daemons.Nodes snapshot() {
        return new Daemons.Nodes(
                cluster, entries.stream().map(entry -> entry.state).toList());
    }

    int size() {
        return entries.size();
    }

    String nameOf(int node) {
        return cluster.nodes().get(node).name();
    }

    State stateOf(int node) {
        return entries.get(node).state;
    }

    /** Returns the node's last daemon, which may have gone; or {@link #NO_DAEMON}, also for a node that is still being added. */
    int daemonOf(int node) {
        return node < entries.size() ? entries.get(node).daemon : NO_DAEMON;
    }

    /** Returns nothing for a daemon that has no node yet, or whose node has a newer one. */
    OptionalInt nodeOf(int daemon) {
        Integer node = nodeOfDaemon.get(daemon);
        return node == null ? OptionalInt.empty() : OptionalInt.of(node);
    }

    Optional<NodeFacts> factsOf(int node) {
        return Optional.ofNullable(entries.get(node).facts);
    }

    /** The cluster shows the facts after the next {@link #rebuild}. */
    void assign(int node, int daemon, @Nullable NodeFacts facts) {
        Entry entry = entries.get(node);
        nodeOfDaemon.remove(entry.daemon);
        nodeOfDaemon.put(daemon, node);
        entry.daemon = daemon;
        entry.facts = facts;
    }

    /** Moves on to a pool in which these nodes are up, with these new daemons. */
    synchronized void bringUp(HostPool.Addition addition, Map<Integer, Integer> daemons, IntFunction<NodeFacts> facts) {
        while (entries.size() < addition.pool().hosts().size()) {
            entries.add(new Entry());
        }
        daemons.forEach((node, daemon) -> assign(node, daemon, facts.apply(daemon)));
        addition.nodes().forEach(node -> entries.get(node).state = State.UP);
        rebuild(addition.pool());
    }

    synchronized void takeOut(int node, State state, String reason) {
        entries.get(node).state = state;
        cluster = cluster.without(Map.of(node, reason));
    }

    void rebuild(HostPool pool) {
        var reasons = new HashMap<>(cluster.unavailable());
        reasons.keySet().removeIf(node -> stateOf(node) == State.UP);
        cluster = Cluster.unlimited(
                        pool, node -> factsOf(node).map(NodeFacts::topology).orElse(site.topology()), site.settings())
                .withMemory(
                        node -> factsOf(node).map(NodeFacts::memory).orElse(Cluster.UNKNOWN_MEMORY), site.settings())
                .without(reasons);
    }
}
