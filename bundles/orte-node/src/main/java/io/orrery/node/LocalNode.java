package io.orrery.node;

import io.orrery.daemon.NodeFactory;
import io.orrery.daemon.Order;
import java.util.ArrayList;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/** The jobs of this node. Confined to the event loop, but for {@link #close}. */
final class LocalNode implements NodeFactory.Node {
    private final NodeServices services;
    private final Map<Integer, NodeJob> jobs = new ConcurrentHashMap<>();

    LocalNode(NodeServices services) {
        this.services = services;
    }

    @Override
    public void obey(Order order) {
        if (order instanceof Order.Prepare prepare) {
            var job = new NodeJob(order.job(), prepare.launch(), services, () -> jobs.remove(order.job()));
            jobs.put(order.job(), job);
            job.prepare();
            return;
        }
        NodeJob job = jobs.get(order.job());
        if (job == null) {
            return;
        }
        if (order instanceof Order.OutputTaken taken) {
            job.outputTaken(taken.count());
        } else if (order instanceof Order.Input input) {
            job.input(input.bytes().array());
        } else if (order instanceof Order.Signal signal) {
            job.signal(signal.signal());
        } else if (order instanceof Order.Terminate terminate) {
            job.terminate(terminate.atOnce());
        } else if (order instanceof Order.Release) {
            job.release();
        } else {
            job.start();
        }
    }

    @Override
    public void close() {
        var ends = new ArrayList<CompletableFuture<?>>();
        for (NodeJob job : jobs.values()) {
            ends.add(job.finished());
            services.loop.execute(job::abandon);
        }
        if (!ends.isEmpty()) {
            long patience = NodeJob.UNKILLABLE_AFTER.toSeconds() + 1;
            CompletableFuture.allOf(ends.toArray(CompletableFuture<?>[]::new))
                    .completeOnTimeout(null, patience, TimeUnit.SECONDS)
                    .join();
        }
        services.close();
    }
}
