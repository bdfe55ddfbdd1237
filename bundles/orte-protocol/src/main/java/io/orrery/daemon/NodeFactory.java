package io.orrery.daemon;

import io.orrery.base.ProblemException;
import io.orrery.linux.loop.EventLoop;
import io.orrery.mca.Settings;
import io.orrery.protocol.Order;
import io.orrery.protocol.Report;
import io.orrery.support.MemoryBudget;
import io.orrery.topo.Topology;
import java.nio.file.Path;
import java.util.function.Consumer;
import org.osgi.annotation.versioning.ProviderType;

/** The service that turns this process into a node. */
@ProviderType
public interface NodeFactory {
    /**
     * Starts a node, whose state belongs to the loop.
     *
     * @param besideHead whether this is the head's own machine
     * @param head receives the node's reports, on the loop
     * @throws ProblemException if it cannot start
     */
    Node start(
            EventLoop loop,
            MemoryBudget memory,
            Settings settings,
            Topology topology,
            Fabric fabric,
            boolean besideHead,
            Consumer<Report> head);

    /** Returns the directory in which a node's session directories go. */
    Path sessionRoot(Settings settings, boolean besideHead);

    /** Runs processes on this machine. */
    @ProviderType
    interface Node extends AutoCloseable {
        /** Call it on the loop. An order for a job that has finished here is ignored. */
        void obey(Order order);

        /**
         * Passes a signal that this daemon got on to its ranks, if it runs under Slurm. Safe from any thread.
         *
         * @param otherwise runs if it does not, or has no job. The signal is then the daemon's own.
         */
        default void passOn(int signal, Runnable otherwise) {
            otherwise.run();
        }

        /** The head has gone. Waits for ranks that are saving their state. Call it off the loop. */
        default void awaitCheckpoints() {}

        /** Kills what still runs and removes the session directories. Call it off the loop, before closing that. */
        @Override
        void close();
    }
}
