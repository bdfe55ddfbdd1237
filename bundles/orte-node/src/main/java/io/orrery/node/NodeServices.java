package io.orrery.node;

import io.orrery.base.ProblemException;
import io.orrery.daemon.DebugLog;
import io.orrery.daemon.Fabric;
import io.orrery.linux.SystemError;
import io.orrery.linux.loop.EventLoop;
import io.orrery.linux.process.DescriptorBudget;
import io.orrery.linux.process.ThisProcess;
import io.orrery.linux.process.Watchdog;
import io.orrery.mca.Selector;
import io.orrery.mca.Settings;
import io.orrery.protocol.Report;
import io.orrery.support.Reasons;
import io.orrery.support.Secrets;
import io.orrery.support.Workers;
import io.orrery.topo.Topology;
import java.time.Duration;
import java.util.BitSet;
import java.util.concurrent.ExecutorService;
import java.util.function.Consumer;

/** What the jobs of one node share. */
final class NodeServices implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofSeconds(5);

    final EventLoop loop;
    final Selector selector;
    final Topology topology;
    final Settings settings;
    final Fabric fabric;
    final Consumer<Report> head;
    final SessionDirectories directories;
    final Watchdog watchdog;
    final DebugLog debug;
    final Spawner spawner;
    final Leftovers leftovers;
    final SharedTopology sharedTopology;
    final DescriptorBudget descriptors = DescriptorBudget.ofThisProcess();
    final Secrets secrets = new Secrets();

    /** For what touches the file system or the selector. */
    final ExecutorService chores = Workers.single("orrery-chores");

    NodeServices(
            EventLoop loop,
            Selector selector,
            Settings settings,
            Topology topology,
            Fabric fabric,
            boolean besideHead,
            Consumer<Report> head) {
        this.fabric = fabric;
        this.settings = settings;
        this.topology = topology;
        this.loop = loop;
        this.selector = selector;
        this.head = head;
        directories = new SessionDirectories(settings, besideHead);
        debug = new DebugLog(settings);
        sharedTopology = new SharedTopology(selector, settings);
        BitSet allCpus = ThisProcess.allowedCpus();
        DaemonBinding.apply(settings, topology);
        try {
            watchdog = new Watchdog(directories.roots());
        } catch (SystemError e) {
            throw new ProblemException(
                    "cannot start the watchdog on " + ThisProcess.hostName(), Reasons.of(e), e.remedy());
        }
        spawner = new Spawner(watchdog, allCpus);
        leftovers = new Leftovers(loop, chores);
    }

    @Override
    public void close() {
        spawner.close(PATIENCE);
        Workers.finish(chores, PATIENCE);
        directories.removeAll();
        watchdog.close();
    }
}
