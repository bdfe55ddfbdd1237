package io.orrery.node.wireup;

import io.orrery.base.Problem;
import io.orrery.base.ProblemException;
import io.orrery.daemon.Fabric;
import io.orrery.node.job.NodeServices;
import io.orrery.node.session.JobSession;
import io.orrery.protocol.FaultTolerance;
import io.orrery.protocol.Launch;
import io.orrery.protocol.Report;
import io.orrery.support.JobGuard;
import io.orrery.support.MemoryBudget;
import io.orrery.support.Problems;
import io.orrery.support.Scheduler;
import io.orrery.topo.CpuSet;
import java.nio.file.Path;
import java.time.Duration;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What the node does for the wire-up components of one job. Safe from any thread: calls take effect on the loop. */
final class WireupServices {
    /** After so long in a fence, the head is asked to check that no rank has left. */
    private static final Duration FENCE_PATIENCE = Duration.ofSeconds(1);

    final int job;
    final Launch launch;
    final NodeServices node;
    final JobSession session;
    final JobGuard guard;
    final MemoryBudget.Account memory;
    final Questions questions;
    final RankProgress progress;
    final boolean oversubscribed;

    private final Fabric.Peers peers;
    private @Nullable CompletableFuture<Optional<Path>> topologyFile;
    private int fences;

    /** @param guard closed when the components are */
    WireupServices(
            int job,
            Launch launch,
            NodeServices node,
            JobSession session,
            JobGuard guard,
            Fabric.Peers peers,
            RankProgress progress) {
        this.job = job;
        this.launch = launch;
        this.node = node;
        this.session = session;
        this.guard = guard;
        this.peers = peers;
        this.progress = progress;
        memory = node.memory().open(job);
        questions = new Questions(job, guard, node.head());
        CpuSet usable = CpuSet.EMPTY;
        int[] ranks = launch.map().ranksOn(launch.node());
        for (int rank : ranks) {
            usable =
                    usable.union(launch.cpusOf(rank).isEmpty() ? node.topology().allowed() : launch.cpusOf(rank));
        }
        oversubscribed = Math.min(ranks.length, launch.seats().atOnce().get(launch.node())) > usable.size();
    }

    /** Returns how many fences over the whole job this node has entered. Call it on the loop. */
    int fences() {
        return fences;
    }

    void allgather(String component, BitSet ranks, byte[] contribution, Consumer<List<byte[]>> done) {
        guard.execute(() -> {
            if (launch.daemons().size() > 1
                    && FaultTolerance.of(launch.settings()).isOn()) {
                var unused = questions.allgather(component, ranks, contribution).whenComplete((all, failure) -> {
                    if (failure == null) {
                        done.accept(all);
                    } else {
                        fail(Problems.of(failure));
                    }
                });
                return;
            }
            int fence = ranks.isEmpty() ? ++fences : 0;
            Scheduler.Timer patience =
                    guard.after(FENCE_PATIENCE, () -> node.head().accept(new Report.StuckInFence(job, fence)));
            peers.allgather(
                    component,
                    ranks,
                    contribution,
                    all -> {
                        patience.cancel();
                        done.accept(all);
                    },
                    this::fail);
        });
    }

    void send(String component, int toNode, byte[] message) {
        guard.execute(() -> peers.send(toNode, component, message));
    }

    void topologyFile(Consumer<Optional<Path>> done) {
        guard.execute(() -> {
            if (topologyFile == null) {
                topologyFile = CompletableFuture.supplyAsync(session::writeTopology, node.workers());
            }
            var unused = topologyFile.whenCompleteAsync(
                    (file, failure) -> done.accept(failure == null ? file : Optional.empty()), guard);
        });
    }

    void report(Report report) {
        guard.execute(() -> node.head().accept(report));
    }

    void fail(Problem problem) {
        guard.execute(() -> {
            throw new ProblemException(problem);
        });
    }
}
