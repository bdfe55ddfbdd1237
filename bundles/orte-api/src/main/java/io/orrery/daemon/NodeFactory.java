package io.orrery.daemon;

import io.orrery.linux.EventLoop;
import io.orrery.mca.Settings;
import io.orrery.topo.Topology;
import java.util.function.Consumer;
import org.osgi.annotation.versioning.ProviderType;

/** The service that turns this process into a node. */
@ProviderType
public interface NodeFactory {
    /**
     * Starts a node, whose state belongs to the loop.
     *
     * @param head receives the node's reports, on the loop
     * @throws ProblemException if it cannot start
     */
    Node start(EventLoop loop, Settings settings, Topology topology, Fabric fabric, Consumer<Report> head);

    /** Runs processes on this machine. */
    @ProviderType
    interface Node extends AutoCloseable {
        /** Call it on the loop. An order for a job that has finished here is ignored. */
        void obey(Order order);

        /** Kills what still runs and removes the session directories. Call it off the loop, before closing that. */
        @Override
        void close();
    }
}
