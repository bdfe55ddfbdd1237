package io.orrery.node;

import io.orrery.base.ProblemException;
import io.orrery.linux.SystemError;
import io.orrery.linux.loop.ElasticPool;
import io.orrery.linux.loop.EventLoop;
import io.orrery.linux.loop.StallBreaker;
import io.orrery.linux.process.DescriptorBudget;
import io.orrery.linux.process.ThisProcess;
import io.orrery.linux.process.Watchdog;
import io.orrery.mca.Selector;
import io.orrery.mca.Settings;
import io.orrery.node.process.DaemonBinding;
import io.orrery.node.process.JobProcesses;
import io.orrery.node.process.Leftovers;
import io.orrery.node.process.LinuxProcesses;
import io.orrery.node.process.Spawner;
import io.orrery.node.session.JobListeners;
import io.orrery.node.session.JobSession;
import io.orrery.node.session.LinuxSession;
import io.orrery.node.session.SessionDirectories;
import io.orrery.node.session.SharedTopology;
import io.orrery.protocol.Launch;
import io.orrery.protocol.Report;
import io.orrery.support.JobGuard;
import io.orrery.support.Reasons;
import io.orrery.support.Secrets;
import io.orrery.support.Workers;
import io.orrery.topo.Topology;
import java.time.Duration;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/** This machine: the threads, directories and watchdog that the jobs of its node share. */
final class LinuxPlatform implements Platform {
    private static final Duration REMOVAL_PATIENCE = Duration.ofSeconds(30);

    private final EventLoop loop;
    private final Consumer<Report> head;
    private final SessionDirectories directories;
    private final SharedTopology sharedTopology;
    private final ElasticPool workers;
    private final ElasticPool spawnerThreads;
    private final LinuxProcesses.Shared shared;
    private final StallBreaker stallBreaker;
    private final Secrets secrets = new Secrets();

    LinuxPlatform(
            EventLoop loop,
            Selector selector,
            Settings settings,
            Topology topology,
            boolean besideHead,
            Consumer<Report> head) {
        this.loop = loop;
        this.head = head;
        directories = new SessionDirectories(settings, besideHead);
        sharedTopology = new SharedTopology(selector, settings);
        BitSet allCpus = ThisProcess.allowedCpus();
        DaemonBinding.apply(settings, topology);
        Watchdog watchdog;
        try {
            watchdog = new Watchdog(directories.roots());
        } catch (SystemError e) {
            throw new ProblemException(
                    "cannot start the watchdog on " + ThisProcess.hostName(), Reasons.of(e), e.remedy());
        }
        workers = new ElasticPool("orrery-worker", loop);
        spawnerThreads = new ElasticPool("orrery-spawner", loop);
        shared = new LinuxProcesses.Shared(
                loop,
                topology,
                new Spawner(spawnerThreads, watchdog, allCpus),
                watchdog,
                new Leftovers(loop, workers),
                new DescriptorBudget());
        stallBreaker = new StallBreaker(loop);
    }

    Executor workers() {
        return workers;
    }

    @Override
    public JobProcesses processesOf(int job, Launch launch, JobGuard guard) {
        return new LinuxProcesses(job, launch, shared, guard, head);
    }

    @Override
    public JobSession sessionOf(int job, JobGuard guard) {
        return new LinuxSession(job, directories, sharedTopology, new JobListeners(loop, secrets, guard));
    }

    @Override
    public void close() {
        stallBreaker.close();
        Workers.awaitAll(List.of(CompletableFuture.runAsync(directories::removeAll, workers)), REMOVAL_PATIENCE);
        workers.close();
        spawnerThreads.close();
        shared.watchdog().close();
    }
}
