package io.orrery.head.nodes;

import io.orrery.base.ProblemException;
import io.orrery.headline.Headline;
import io.orrery.placement.hosts.Host;
import io.orrery.placement.hosts.HostFilter;
import io.orrery.placement.hosts.HostPool;
import io.orrery.placement.hosts.HostWish;
import io.orrery.support.NodeList;
import io.orrery.support.Problems;
import io.orrery.support.Scheduler;
import io.orrery.support.Workers;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;

/** Carries users' adds and drains to the event loop, and their outcomes back to threads that may block. Safe from any thread. */
public final class NodeRequests {
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    private final Scheduler loop;
    private final Executor workers;
    private final Site site;
    private final Daemons daemons;
    private final CompletableFuture<Void> closed = new CompletableFuture<>();

    public NodeRequests(Scheduler loop, Executor workers, Site site, Daemons daemons) {
        this.loop = loop;
        this.workers = workers;
        this.site = site;
        this.daemons = daemons;
    }

    /** @param hosts reads the host lists, on a worker */
    public CompletableFuture<Void> add(Supplier<HostWish> hosts) {
        return answer(CompletableFuture.supplyAsync(hosts, workers)
                .thenComposeAsync(wish -> daemons.changes().add(pool -> pool.with(wish, site.pool())), loop));
    }

    /** Returns once the node gets no more jobs. */
    public CompletableFuture<Void> drain(String host) {
        HostPool pool = daemons.cluster().pool();
        int node = host.isEmpty() ? -1 : new HostFilter(pool, any -> false).match(host);
        if (node < 0) {
            return CompletableFuture.failedFuture(new ProblemException(
                    Headline.CANNOT_DRAIN_HOST.with(host),
                    "the DVM has no such node",
                    "name one of "
                            + NodeList.abridge(
                                    pool.hosts().stream().map(Host::name).toList())));
        }
        var begun = new CompletableFuture<Void>();
        CompletableFuture<Void> answer = answer(CompletableFuture.completedFuture(node)
                .thenComposeAsync(
                        index -> {
                            CompletableFuture<Void> drained = daemons.changes().drain(index);
                            begun.complete(null);
                            return drained;
                        },
                        loop));
        Workers.awaitAll(List.of(CompletableFuture.anyOf(begun, answer)), PATIENCE);
        return answer;
    }

    private CompletableFuture<Void> answer(CompletableFuture<Void> outcome) {
        return CompletableFuture.anyOf(outcome, closed)
                .handleAsync(
                        (nothing, error) -> {
                            if (error != null) {
                                throw new ProblemException(Problems.of(error));
                            }
                            return null;
                        },
                        workers);
    }

    /** Fails what the loop has not answered, and all that comes later. */
    public void close() {
        closed.completeExceptionally(new ProblemException(Headline.THIS_DVM_HAS_CLOSED.text(), "", "start another"));
    }
}
