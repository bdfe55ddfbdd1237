package io.orrery.head.nodes;

import io.orrery.daemon.Fabric;
import io.orrery.daemon.Network;
import io.orrery.daemon.NodeFactory;
import io.orrery.plm.DaemonLauncher;
import io.orrery.protocol.Report;
import java.util.List;
import java.util.function.Consumer;

/** Starts the head's own node, and the daemons of the others. A simulation has its own. The calls may block. */
public interface DaemonSource {
    NodeFactory.Node startLocal(Fabric fabric, Consumer<Report> head);

    /** Returns whether the head's node is to get a daemon as the others do. */
    default boolean startsDaemonOnHeadNode() {
        return false;
    }

    /** As {@link Network#start}. */
    Network.Daemons startRemote(List<DaemonLauncher.Target> targets, int allocatedNodes, Network.Listener listener);
}
