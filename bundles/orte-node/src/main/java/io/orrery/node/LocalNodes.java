package io.orrery.node;

import io.orrery.daemon.Fabric;
import io.orrery.daemon.NodeFactory;
import io.orrery.daemon.Report;
import io.orrery.linux.EventLoop;
import io.orrery.mca.Declarations;
import io.orrery.mca.Framework;
import io.orrery.mca.Selector;
import io.orrery.mca.Settings;
import io.orrery.mca.Variable;
import io.orrery.topo.Topology;
import io.orrery.topo.TopologySource;
import io.orrery.wireup.Wireup;
import java.util.List;
import java.util.function.Consumer;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/** Starts nodes in this process. */
@Component(service = {NodeFactory.class, Declarations.class})
public final class LocalNodes implements NodeFactory, Declarations {
    private final Selector selector;

    @Activate
    public LocalNodes(@Reference Selector selector) {
        this.selector = selector;
    }

    @Override
    public Node start(EventLoop loop, Settings settings, Topology topology, Fabric fabric, Consumer<Report> head) {
        return new LocalNode(new NodeServices(loop, selector, settings, topology, fabric, head));
    }

    @Override
    public List<Framework<?>> frameworks() {
        return List.of(Wireup.FRAMEWORK, TopologySource.FRAMEWORK);
    }

    @Override
    public List<Variable<?>> variables() {
        return List.of(NodeJob.GRACE_SECONDS, SessionDirectories.BASE, JobWireup.FULL_MODEX_CUTOFF);
    }
}
