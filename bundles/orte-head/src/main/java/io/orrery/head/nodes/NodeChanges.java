package io.orrery.head.nodes;

import static java.util.Objects.requireNonNull;

import io.orrery.api.NodeDetails.State;
import io.orrery.api.Plan;
import io.orrery.base.Problem;
import io.orrery.base.ProblemException;
import io.orrery.placement.cluster.Cluster;
import io.orrery.placement.hosts.Host;
import io.orrery.placement.hosts.HostPool;
import io.orrery.plm.DaemonLauncher;
import io.orrery.support.Problems;
import io.orrery.support.Scheduler;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Adds nodes to a running virtual machine, and drains them. Confined to the event loop, on which its futures complete too.
 *
 * <p>Adds take turns. One works out the new pool, starts the daemons, waits for the listener to prepare them, and only then
 * changes the table. So a job never sees a part of an add, and a failed one has only its daemons to end.
 */
public final class NodeChanges {
    private static final class Add {
        final Function<HostPool, HostPool.Addition> plan;
        final CompletableFuture<Void> done = new CompletableFuture<>();
        /** The nodes whose daemon is there already, and must stay. */
        final Set<Integer> kept = new HashSet<>();
        /** The nodes that need a daemon, in the order of the targets. */
        final List<Integer> toStart = new ArrayList<>();
        /** The daemon of each node that gets another. */
        final Map<Integer, Integer> assigned = new HashMap<>();
        /** Its new daemons that have not gone. */
        final Set<Integer> started = new HashSet<>();

        HostPool.@Nullable Addition addition;

        @Nullable
        Problem failure;

        Add(Function<HostPool, HostPool.Addition> plan) {
            this.plan = plan;
        }
    }

    private final Scheduler loop;
    private final Executor workers;
    private final Daemons daemons;
    private final NodeTable table;
    private final Daemons.Listener listener;
    /** The first is under way. */
    private final Queue<Add> adds = new ArrayDeque<>();
    /** For each node that is draining, what waits for it. */
    private final Map<Integer, CompletableFuture<Void>> drains = new HashMap<>();
    /** The drained nodes whose daemons relay for others. */
    private final Set<Integer> relays = new HashSet<>();

    NodeChanges(Scheduler loop, Executor workers, Daemons daemons, NodeTable table, Daemons.Listener listener) {
        this.loop = loop;
        this.workers = workers;
        this.daemons = daemons;
        this.table = table;
        this.listener = listener;
    }

    /** @param plan gets the pool as it is when this add has its turn. It runs on a worker. */
    public CompletableFuture<Void> add(Function<HostPool, HostPool.Addition> plan) {
        var add = new Add(plan);
        adds.add(add);
        if (adds.size() == 1) {
            begin(add);
        }
        return add.done;
    }

    private void begin(Add add) {
        HostPool pool = table.cluster().pool();
        onWorker(() -> {
            HostPool.Addition addition = add.plan.apply(pool);
            loop.execute(() -> startDaemons(add, addition));
        });
    }

    private void onWorker(Runnable step) {
        workers.execute(() -> {
            try {
                step.run();
            } catch (RuntimeException | LinkageError e) {
                loop.execute(() -> onAddFailed(Problems.of(e)));
            }
        });
    }

    private void startDaemons(Add add, HostPool.Addition addition) {
        add.addition = addition;
        var targets = new ArrayList<DaemonLauncher.Target>();
        for (int node : addition.nodes()) {
            Host host = addition.pool().hosts().get(node);
            if (daemons.isLiving(table.daemonOf(node))) {
                add.kept.add(node);
            } else if (daemons.isRunByHead(host)) {
                add.assigned.put(node, Daemons.HEAD);
            } else {
                add.toStart.add(node);
                targets.add(new DaemonLauncher.Target(host.name(), host.user()));
            }
        }
        if (targets.isEmpty()) {
            commit(add);
        } else {
            onWorker(() -> daemons.startMore(targets));
        }
    }

    /** @param added the new daemons, in the order of the targets */
    void onAdded(List<Integer> added) {
        Add add = adds.element();
        add.started.addAll(added);
        for (int target = 0; target < added.size(); target++) {
            add.assigned.put(add.toStart.get(target), added.get(target));
        }
        if (add.failure != null) {
            undo(add, add.failure);
            return;
        }
        var unused = listener.onJoining(added)
                .whenCompleteAsync(
                        (nothing, error) -> {
                            if (add.failure != null) {
                                undo(add, add.failure);
                            } else if (error != null) {
                                undo(add, Problems.of(error));
                            } else {
                                commit(add);
                            }
                        },
                        loop);
    }

    /** None of its daemons is left. */
    void onAddFailed(Problem problem) {
        finish().done.completeExceptionally(new ProblemException(problem));
    }

    private void commit(Add add) {
        HostPool.Addition addition = requireNonNull(add.addition);
        Cluster before = table.cluster();
        table.bringUp(addition, add.assigned, daemons::factsOf);
        for (int node : addition.nodes()) {
            relays.remove(node);
            failDrain(node, new Problem(table.nameOf(node) + " was not drained", "it has been added again", ""));
            Plan.Node now = table.cluster().nodes().get(node);
            if (node >= before.nodes().size() || !before.nodes().get(node).equals(now)) {
                listener.onNodeChanged(now, State.UP, "");
            }
        }
        finish().done.complete(null);
    }

    private void undo(Add add, Problem problem) {
        add.failure = problem;
        add.addition = null;
        add.started.stream().filter(daemons::isLiving).forEach(daemons::dismiss);
        finishIfUndone(add);
    }

    private void finishIfUndone(Add add) {
        if (add.addition == null && add.failure != null && add.started.isEmpty()) {
            onAddFailed(add.failure);
        }
    }

    /** Takes the first add out of the line, and returns it. */
    private Add finish() {
        Add finished = adds.remove();
        if (!adds.isEmpty()) {
            begin(adds.element());
        }
        letIdleNodesGo();
        return finished;
    }

    /** @param node an index of the cluster */
    public CompletableFuture<Void> drain(int node) {
        if (table.stateOf(node) == State.UP) {
            drains.put(node, new CompletableFuture<>());
            change(node, State.DRAINING, "draining");
        }
        CompletableFuture<Void> drained = drains.getOrDefault(node, CompletableFuture.completedFuture(null));
        letIdleNodesGo();
        return drained;
    }

    void onSlotsFreed() {
        if (!drains.isEmpty()) {
            letIdleNodesGo();
        }
    }

    private void letIdleNodesGo() {
        Add add = adds.peek();
        // A child has a higher number than its parent, which may be free to go once that child is.
        List<Integer> idle = Stream.concat(drains.keySet().stream(), relays.stream())
                .filter(node -> !listener.isInUse(node) && (add == null || !add.kept.contains(node)))
                .sorted(Comparator.comparingInt(table::daemonOf).reversed())
                .toList();
        var staying = new ArrayList<Integer>();
        for (int node : idle) {
            int daemon = table.daemonOf(node);
            if (!daemons.isLiving(daemon)) {
                continue;
            }
            if (daemon == Daemons.HEAD) {
                change(node, State.DRAINED, "drained; the DVM's head stays there");
                staying.add(node);
            } else if (!daemons.relaysForOthers(daemon)) {
                daemons.dismiss(daemon);
                if (relays.remove(node)) {
                    change(node, State.LEFT, "left");
                }
            } else if (relays.add(node)) {
                change(node, State.DRAINED, "drained; its daemon stays, to relay for other nodes");
                staying.add(node);
            }
        }
        for (int node : staying) {
            Optional.ofNullable(drains.remove(node)).ifPresent(drain -> drain.complete(null));
        }
    }

    /**
     * Takes note that daemons will never be heard again.
     *
     * @param dismissed those that had been told to end
     */
    void onGone(List<Integer> gone, BitSet dismissed, Problem problem) {
        var left = new ArrayList<CompletableFuture<Void>>();
        Add add = adds.peek();
        for (int daemon : gone) {
            int node = table.nodeOf(daemon).orElse(-1);
            if (add != null && (add.started.remove(daemon) || add.kept.contains(node)) && add.failure == null) {
                add.failure = problem;
            }
            if (node < 0 || table.stateOf(node) == State.LEFT) {
                continue;
            }
            if (relays.remove(node) || dismissed.get(daemon)) {
                change(node, State.LEFT, "left");
                Optional.ofNullable(drains.remove(node)).ifPresent(left::add);
            } else {
                change(node, State.LOST, problem.what());
                failDrain(node, problem);
            }
        }
        if (add != null) {
            finishIfUndone(add);
        }
        letIdleNodesGo();
        left.forEach(drain -> drain.complete(null));
    }

    private void failDrain(int node, Problem problem) {
        CompletableFuture<Void> drain = drains.remove(node);
        if (drain != null) {
            drain.completeExceptionally(new ProblemException(problem));
        }
    }

    private void change(int node, State state, String reason) {
        table.takeOut(node, state, reason);
        listener.onNodeChanged(table.cluster().nodes().get(node), state, reason);
    }
}
