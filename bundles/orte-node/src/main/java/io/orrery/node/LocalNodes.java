package io.orrery.node;

import io.orrery.daemon.DebugLog;
import io.orrery.daemon.Fabric;
import io.orrery.daemon.NodeFactory;
import io.orrery.linux.loop.EventLoop;
import io.orrery.linux.process.ThisProcess;
import io.orrery.mca.Declarations;
import io.orrery.mca.Framework;
import io.orrery.mca.Selector;
import io.orrery.mca.Settings;
import io.orrery.mca.Variable;
import io.orrery.node.daemon.DaemonFaults;
import io.orrery.node.job.NodeServices;
import io.orrery.node.process.DaemonBinding;
import io.orrery.node.process.ForeignVariables;
import io.orrery.node.process.RankCommands;
import io.orrery.node.process.RankEnvironment;
import io.orrery.node.session.SessionDirectories;
import io.orrery.node.streams.RankStreams;
import io.orrery.node.wireup.JobWireup;
import io.orrery.protocol.NodeFacts;
import io.orrery.protocol.Recovery;
import io.orrery.protocol.Report;
import io.orrery.support.Checkpoints;
import io.orrery.support.Installer;
import io.orrery.support.MemoryBudget;
import io.orrery.topo.Topology;
import io.orrery.topo.TopologySource;
import io.orrery.wireup.Wireup;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/** Starts nodes in this process. */
@Component(service = {NodeFactory.class, Declarations.class})
public final class LocalNodes implements NodeFactory, Declarations {
    private final Selector selector;
    private final Installer installer;

    @Activate
    public LocalNodes(@Reference Selector selector, @Reference Installer installer) {
        this.selector = selector;
        this.installer = installer;
    }

    @Override
    public Node start(
            EventLoop loop,
            MemoryBudget memory,
            Settings settings,
            Topology topology,
            Fabric fabric,
            boolean besideHead,
            Consumer<Report> head) {
        var platform = new LinuxPlatform(loop, selector, settings, topology, besideHead, head);
        var services = new NodeServices(
                loop, platform.workers(), selector, settings, topology, fabric, memory, ThisProcess.hostName(), head);
        var node = new LocalNode(services, platform, installer);
        return Checkpoints.isUnderSlurm(settings.environment()) ? NodeUnderSlurm.around(node, loop) : node;
    }

    @Override
    public Path sessionRoot(Settings settings, boolean besideHead) {
        return SessionDirectories.root(settings, besideHead);
    }

    @Override
    public List<Framework<?>> frameworks() {
        return List.of(Wireup.FRAMEWORK, TopologySource.FRAMEWORK);
    }

    @Override
    public List<Variable<?>> variables() {
        var variables = new ArrayList<Variable<?>>(List.of(
                NodeJob.GRACE_SECONDS,
                Checkpoints.SECONDS,
                JobWireup.FULL_MODEX_CUTOFF,
                RankCommands.FORK_AGENT,
                ForeignVariables.WANTED,
                DaemonBinding.CORES,
                RankStreams.TERMINAL_SIZE,
                NodeFacts.RETAIN_ALIASES));
        variables.addAll(SessionDirectories.VARIABLES);
        variables.addAll(RankEnvironment.VARIABLES);
        variables.addAll(JobMonitor.VARIABLES);
        variables.addAll(Recovery.VARIABLES);
        variables.addAll(DebugLog.VARIABLES);
        variables.addAll(DaemonFaults.VARIABLES);
        return variables;
    }
}
