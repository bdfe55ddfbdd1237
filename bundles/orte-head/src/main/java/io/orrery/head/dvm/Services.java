package io.orrery.head.dvm;

import io.orrery.daemon.Fabric;
import io.orrery.daemon.Network;
import io.orrery.daemon.NodeFactory;
import io.orrery.head.nodes.DaemonSource;
import io.orrery.head.nodes.Site;
import io.orrery.linux.loop.EventLoop;
import io.orrery.mca.Selector;
import io.orrery.plm.DaemonLauncher;
import io.orrery.protocol.Report;
import io.orrery.support.Installer;
import io.orrery.support.MemoryBudget;
import java.util.List;
import java.util.function.Consumer;

/** What a virtual machine is built from. */
public record Services(Selector selector, Installer installer, NodeFactory nodes, Network network) {
    DaemonSource daemonSource(EventLoop loop, MemoryBudget memory, Site site, boolean daemonOnHeadNode) {
        return new DaemonSource() {
            @Override
            public boolean startsDaemonOnHeadNode() {
                return daemonOnHeadNode;
            }

            @Override
            public NodeFactory.Node startLocal(Fabric fabric, Consumer<Report> head) {
                return nodes.start(loop, memory, site.settings(), site.topology(), fabric, true, head);
            }

            @Override
            public Network.Daemons startRemote(
                    List<DaemonLauncher.Target> targets, int allocatedNodes, Network.Listener listener) {
                return network.start(loop, memory, site.settings(), targets, allocatedNodes, listener);
            }
        };
    }
}
