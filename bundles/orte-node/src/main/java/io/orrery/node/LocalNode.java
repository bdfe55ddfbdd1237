package io.orrery.node;

import io.orrery.daemon.NodeFactory;
import io.orrery.protocol.Order;
import io.orrery.support.Workers;
import java.util.ArrayList;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/** The jobs of this node. Confined to the event loop, but for {@link #close}. */
final class LocalNode implements NodeFactory.Node {
    private final NodeServices services;
    private final Map<Integer, NodeJob> jobs = new ConcurrentHashMap<>();

    private final Swapper swapper;
    private final boolean tracing;

    LocalNode(NodeServices services, Swapper swapper) {
        this.swapper = swapper;
        this.services = services;
        tracing = services.debug.tracesDaemons();
    }

    @Override
    public void obey(Order order) {
        if (tracing && !(order instanceof Order.OutputTaken)) {
            services.debug.log("got the order " + order.getClass().getSimpleName() + " for job " + order.job());
        }
        if (order instanceof Order.Swap swap) {
            swapper.obey(swap);
            return;
        }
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
            job.signal(signal.rank(), signal.signal());
        } else if (order instanceof Order.Inspect) {
            job.monitor.inspect();
        } else if (order instanceof Order.Answered answered) {
            job.wireup.questions.onAnswer(answered.token(), answered.answer());
        } else if (order instanceof Order.Deliver delivery) {
            job.wireup.onMessage(-1, delivery.channel(), delivery.message().array());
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
        Workers.awaitAll(ends, NodeJob.UNKILLABLE_AFTER.plusSeconds(1));
        services.close();
    }
}
