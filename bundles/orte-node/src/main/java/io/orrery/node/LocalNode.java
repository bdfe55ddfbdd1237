package io.orrery.node;

import io.orrery.daemon.DebugLog;
import io.orrery.daemon.NodeFactory;
import io.orrery.node.job.NodeJobMachine;
import io.orrery.node.job.NodeServices;
import io.orrery.node.job.SignalRoute;
import io.orrery.protocol.Order;
import io.orrery.support.Installer;
import io.orrery.support.Workers;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** The jobs of this node. Confined to the event loop, but for {@link #close}. */
public final class LocalNode implements NodeFactory.Node {
    private final NodeServices services;
    private final Platform platform;
    private final Swapper swapper;
    private final DebugLog debug;
    private final boolean tracing;
    private final Map<Integer, NodeJob> jobs = new HashMap<>();

    /** Null until the node closes. */
    private @Nullable CompletableFuture<Void> emptied;

    public LocalNode(NodeServices services, Platform platform, Installer installer) {
        this.services = services;
        this.platform = platform;
        swapper = new Swapper(installer, services);
        debug = new DebugLog(services.settings());
        tracing = debug.tracesDaemons();
    }

    @Override
    public void obey(Order order) {
        if (tracing && !(order instanceof Order.OutputTaken)) {
            debug.log("got the order " + order.getClass().getSimpleName() + " for job " + order.job());
        }
        NodeJob job = jobs.get(order.job());
        if (job != null) {
            job.obey(order);
        } else if (order instanceof Order.Swap swap) {
            swapper.obey(swap);
        } else if (order instanceof Order.Prepare prepare && emptied == null) {
            var added = new NodeJob(order.job(), services, platform, () -> onDone(prepare.job()));
            jobs.put(order.job(), added);
            added.begin(prepare.launch(), swapper.nextTurn());
        }
    }

    private void onDone(int job) {
        jobs.remove(job);
        if (emptied != null && jobs.isEmpty()) {
            emptied.complete(null);
        }
    }

    boolean isIdle() {
        return jobs.isEmpty();
    }

    /** Slurm signals a step, and so every job in it. */
    void warn(int signal, SignalRoute route) {
        List.copyOf(jobs.values()).forEach(job -> job.warn(signal, route));
    }

    /** Ends all jobs without the head's help, and takes no more. The result completes once they have ended. */
    public CompletableFuture<Void> abandonJobs() {
        return endJobs((id, job) -> job.obey(new Order.Release(id)));
    }

    /** As {@link #abandonJobs}, but ranks that are saving their state may finish that. */
    CompletableFuture<Void> abandonJobsOnceSaved() {
        return endJobs((id, job) -> job.onHeadLost());
    }

    private CompletableFuture<Void> endJobs(BiConsumer<Integer, NodeJob> ending) {
        var done = new CompletableFuture<Void>();
        services.loop().execute(() -> {
            emptied = done;
            Map.copyOf(jobs).forEach(ending);
            if (jobs.isEmpty()) {
                done.complete(null);
            }
        });
        return done;
    }

    @Override
    public void close() {
        Workers.awaitAll(List.of(abandonJobs()), NodeJobMachine.UNKILLABLE_AFTER.plusSeconds(3));
        platform.close();
    }
}
