package io.orrery.itests.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.api.Hosts;
import io.orrery.api.NodeDetails.State;
import io.orrery.api.NodeStatus;
import io.orrery.head.nodes.Daemons;
import io.orrery.head.nodes.Site;
import io.orrery.head.settings.HostLists;
import io.orrery.placement.hosts.HostWish;
import io.orrery.support.Problems;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Adds and drains the nodes of a simulated virtual machine at random moments, and checks what comes of that. */
final class NodeChurn {
    /** The states that nodes were left in, and how the requests ended. */
    final Set<String> seen = new TreeSet<>();

    private final Reality reality;
    private final Site site;
    private final Daemons daemons;
    private final Supplier<List<NodeStatus>> nodes;
    private final List<CompletableFuture<Void>> requests = new ArrayList<>();
    private boolean hasDrained;

    NodeChurn(Reality reality, Site site, Daemons daemons, Supplier<List<NodeStatus>> nodes) {
        this.reality = reality;
        this.site = site;
        this.daemons = daemons;
        this.nodes = nodes;
    }

    void begin() {
        var unused = daemons.ready.thenRun(() -> {
            for (int count = 1 + reality.dice.nextInt(8); count > 0; count--) {
                reality.after(reality.upTo(1500), reality.oneIn(2) ? this::add : this::drain);
            }
        });
    }

    boolean hasDrained() {
        return hasDrained;
    }

    private State stateOf(String name) {
        return daemons.nodes()
                .states()
                .get(nodes.get().stream().map(NodeStatus::name).toList().indexOf(name));
    }

    private void add() {
        // Some are new, and some are up, draining, drained, lost or the head's own.
        List<String> names = reality.dice
                .ints(1 + reality.dice.nextInt(3), 0, site.pool().hosts().size() + 3)
                .distinct()
                .mapToObj(node -> "n" + node)
                .toList();
        HostWish wish = new HostLists(site.settings()).wish(Hosts.of(String.join(":3,", names) + ":3"));
        requests.add(daemons.changes().add(pool -> pool.with(wish, site.pool())).handle((added, error) -> {
            if (error == null) {
                assertThat(names).allMatch(name -> stateOf(name) == State.UP);
            } else {
                assertThat(Problems.of(error).what()).matches("simulated.*|lost n.*");
            }
            seen.add(error == null ? "added" : "not added");
            return null;
        }));
    }

    private void drain() {
        hasDrained = true;
        int node = reality.dice.nextInt(nodes.get().size());
        String name = nodes.get().get(node).name();
        requests.add(daemons.changes().drain(node).handle((drained, error) -> {
            if (error == null && stateOf(name) != State.LOST) {
                assertThat(stateOf(name)).isIn(State.DRAINED, State.LEFT);
                assertThat(nodes.get().get(node).usedSlots()).isZero();
            } else if (error != null) {
                assertThat(Problems.of(error).what()).matches(".* was not drained|lost n.*");
            }
            seen.add(error == null ? "drained" : "not drained");
            return null;
        }));
        assertThat(nodes.get().get(node).slots()).isZero();
    }

    /** Call it when all has come to rest. */
    void check(SimulatedCluster cluster) {
        assertThat(requests).allMatch(CompletableFuture::isDone, "is answered");
        requests.forEach(CompletableFuture::join);
        List<State> states = daemons.nodes().states();
        states.forEach(state -> seen.add(state.name()));
        assertThat(states).doesNotContain(State.DRAINING);
        var needed = new ArrayList<Integer>();
        for (int node = 0; node < states.size(); node++) {
            int daemon = daemons.daemonOf(node);
            if (daemon != Daemons.HEAD && states.get(node) == State.DRAINED) {
                assertThat(cluster.childrenOf(daemon))
                        .as("those for which a drained daemon stays")
                        .containsAnyElementsOf(cluster.running());
                seen.add("relays");
                needed.add(daemon);
            } else if (daemon != Daemons.HEAD && states.get(node) == State.UP) {
                needed.add(daemon);
            }
        }
        assertThat(cluster.running()).as("the daemons that run").containsExactlyInAnyOrderElementsOf(needed);
    }
}
