package io.orrery.node;

import static java.util.Objects.requireNonNull;

import io.orrery.base.ProblemException;
import io.orrery.daemon.NodeFactory;
import io.orrery.linux.SystemError;
import io.orrery.linux.loop.EventLoop;
import io.orrery.linux.process.ThisProcess;
import io.orrery.node.job.SignalRoute;
import io.orrery.node.process.SignalWitness;
import io.orrery.protocol.Order;
import io.orrery.support.Reasons;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/**
 * A node in a Slurm step or batch script, where one signal may reach the ranks, their daemon and the launcher, or any
 * of those alone. Whatever would signal the ranks waits to learn whether Slurm just has. Confined as its node is.
 */
final class NodeUnderSlurm implements NodeFactory.Node {
    /** When a job is cancelled, the launcher may die before Slurm's SIGTERM has reached this node. */
    private static final Duration SIGTERM_MAY_LAG = Duration.ofSeconds(1);

    private final LocalNode node;
    private final EventLoop loop;
    private final SignalWitness witness;

    /** By job: an order that waits for the witness, and those that came after it. */
    private final Map<Integer, List<Order>> held = new HashMap<>();

    private NodeUnderSlurm(LocalNode node, EventLoop loop) throws SystemError {
        this.node = node;
        this.loop = loop;
        witness = new SignalWitness(loop, signal -> node.warn(signal, SignalRoute.RANKS));
    }

    /** It closes the node if it fails. */
    static NodeFactory.Node around(LocalNode node, EventLoop loop) {
        try {
            return new NodeUnderSlurm(node, loop);
        } catch (SystemError e) {
            node.close();
            throw new ProblemException("cannot start /bin/sh on " + ThisProcess.hostName(), Reasons.of(e), e.remedy());
        }
    }

    @Override
    public void obey(Order order) {
        List<Order> waiting = held.get(order.job());
        if (waiting != null) {
            waiting.add(order);
        } else if (order instanceof Order.Warn || (order instanceof Order.Terminate end && !end.atOnce())) {
            held.put(order.job(), new ArrayList<>(List.of(order)));
            witness.afterTestimony(
                    () -> requireNonNull(held.remove(order.job())).forEach(node::obey));
        } else {
            node.obey(order);
        }
    }

    @Override
    public void passOn(int signal, Runnable otherwise) {
        loop.execute(() -> {
            if (node.isIdle()) {
                otherwise.run();
            } else {
                witness.afterTestimony(() -> node.warn(signal, SignalRoute.DAEMON));
            }
        });
    }

    @Override
    public void awaitCheckpoints() {
        var due = new CompletableFuture<Void>();
        loop.execute(() -> {
            if (node.isIdle()) {
                due.complete(null);
            } else {
                loop.after(SIGTERM_MAY_LAG, () -> witness.afterTestimony(() -> due.complete(null)));
            }
        });
        due.thenCompose(nothing -> node.abandonJobsOnceSaved()).join();
    }

    @Override
    public void close() {
        node.close();
        witness.close();
    }
}
