package io.orrery.daemon;

import io.orrery.base.Problem;
import io.orrery.linux.loop.EventLoop;
import io.orrery.mca.Settings;
import io.orrery.plm.DaemonLauncher;
import io.orrery.protocol.NodeFacts;
import io.orrery.protocol.Order;
import io.orrery.protocol.Report;
import io.orrery.support.MemoryBudget;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import org.osgi.annotation.versioning.ProviderType;

/** The service that starts daemons on other machines and links the head to them. */
@ProviderType
public interface Network {
    /** What the head hears, on its event loop. Daemon 0 is the head, and daemon i + 1 runs on target i. */
    public interface Listener {
        /** So many of those that have been started have reported. */
        void onProgress(int reported, int started);

        /** All that have been started have reported. The list is by target. */
        void onReady(List<NodeFacts> nodes);

        void onReport(int daemon, Report report);

        /** These will never be heard again. */
        void onLost(BitSet daemons, Problem problem);
    }

    /** The other daemons of a virtual machine. */
    @ProviderType
    interface Daemons extends AutoCloseable {
        Fabric fabric();

        /** Returns what the way in which they were started adds to their ranks' environment. */
        Map<String, String> rankVariables();

        /**
         * Begins to start the spare daemons. Call it off the loop, at most once.
         *
         * @throws ProblemException if nothing can start them
         */
        void grow();

        /** Sends an order to all, on the loop. */
        void xcast(Order order);

        /** Sends an order to one, on the loop. */
        void send(int daemon, Order order);

        /** Ends them, and waits a bounded time for that. Call it off the loop, before closing that. */
        @Override
        void close();
    }

    /**
     * Begins to start them, and returns at once.
     *
     * @param memory this process's one budget, on which messages in transit count too
     * @param spare how many of the targets, at their end, get a daemon only when the machine grows
     * @param allocatedNodes how many nodes the scheduler gave; 0 outside an allocation
     * @throws ProblemException if nothing can start them
     */
    Daemons start(
            EventLoop loop,
            MemoryBudget memory,
            Settings settings,
            List<DaemonLauncher.Target> targets,
            int spare,
            int allocatedNodes,
            Listener listener);
}
