package io.orrery.node;

import io.orrery.base.Problem;
import io.orrery.base.ProblemException;
import io.orrery.base.RawText;
import io.orrery.node.job.NodeServices;
import io.orrery.protocol.Order;
import io.orrery.protocol.Report;
import io.orrery.support.Installer;
import io.orrery.support.Problems;
import io.orrery.support.SerialExecutor;
import io.orrery.support.Workers;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * This node's part in a hot swap. A job must get the same versions on all its nodes, so a commit waits for the jobs that
 * came before it to select their components, and later jobs wait for the commit. Confined to the event loop.
 */
final class Swapper {
    /** How long a commit waits for a job whose selection may be stuck. Then that job fails. */
    private static final Duration SELECTION_PATIENCE = Duration.ofSeconds(5);

    private final Installer installer;
    private final NodeServices services;
    private final Executor steps;
    private final Set<Turn> selecting = ConcurrentHashMap.newKeySet();
    private CompletableFuture<Void> lastCommit = CompletableFuture.completedFuture(null);

    /** Belongs to the steps. */
    private Installer.@Nullable Change prepared;

    Swapper(Installer installer, NodeServices services) {
        this.installer = installer;
        this.services = services;
        steps = new SerialExecutor(services.workers());
    }

    /** A job's place among the commits. It runs the job's check on a worker, and is closed once that has selected. */
    final class Turn implements Executor, AutoCloseable {
        private final CompletableFuture<Void> earlierCommit = lastCommit;
        private final CompletableFuture<Void> selected = new CompletableFuture<>();

        @Override
        public void execute(Runnable check) {
            var unused = earlierCommit.thenRunAsync(check, services.workers());
        }

        /** Returns the jars that the job's ranks get. Call it before {@link #close}. */
        List<Installer.RankJar> rankJars() {
            return installer.rankJars();
        }

        @Override
        public void close() {
            selecting.remove(this);
            if (!selected.complete(null)) {
                throw new ProblemException(
                        "the components on " + services.host() + " changed while the job selected its own",
                        "that took more than " + SELECTION_PATIENCE.toSeconds() + " s",
                        "submit it again");
            }
        }
    }

    Turn nextTurn() {
        var turn = new Turn();
        selecting.add(turn);
        return turn;
    }

    void obey(Order.Swap order) {
        var done = new CompletableFuture<Void>();
        boolean commits = order.step() == Order.Swap.Step.COMMIT;
        List<CompletableFuture<Void>> earlierJobs =
                commits ? selecting.stream().map(turn -> turn.selected).toList() : List.of();
        if (commits) {
            lastCommit = done;
        }
        steps.execute(() -> {
            Workers.awaitAll(earlierJobs, SELECTION_PATIENCE);
            earlierJobs.forEach(late -> late.complete(null));
            var report = new Report.Swapped(attempt(order));
            done.complete(null);
            services.loop().execute(() -> services.head().accept(report));
        });
    }

    private Optional<Problem> attempt(Order.Swap order) {
        Installer.Change change = prepared;
        prepared = null;
        try {
            if (change != null && order.step() == Order.Swap.Step.COMMIT) {
                change.commit();
            } else if (change != null) {
                change.rollBack();
            }
            prepared = switch (order.step()) {
                case PREPARE_INSTALL -> installer.prepareInstall(order.subject().array());
                case PREPARE_REMOVAL ->
                    installer.prepareRemoval(RawText.decode(order.subject().array()));
                case COMMIT, ROLL_BACK -> null;
            };
            return Optional.empty();
        } catch (Throwable thrown) {
            return Optional.of(Problems.of(thrown));
        }
    }
}
