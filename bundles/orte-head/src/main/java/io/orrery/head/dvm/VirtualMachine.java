package io.orrery.head.dvm;

import io.orrery.api.Dvm;
import io.orrery.api.DvmSpec;
import io.orrery.api.Hosts;
import io.orrery.api.Job;
import io.orrery.api.JobSpec;
import io.orrery.api.JobStatus;
import io.orrery.api.NodeDetails;
import io.orrery.api.NodeStatus;
import io.orrery.base.Problem;
import io.orrery.base.ProblemException;
import io.orrery.head.events.JobEvents;
import io.orrery.head.nodes.Daemons;
import io.orrery.head.nodes.HeadNode;
import io.orrery.head.nodes.NodeRequests;
import io.orrery.head.nodes.Site;
import io.orrery.head.run.HeadPlatform;
import io.orrery.head.run.JobRunner;
import io.orrery.head.settings.HostLists;
import io.orrery.head.settings.JobDefaults;
import io.orrery.head.settings.JobSettings;
import io.orrery.linux.SystemError;
import io.orrery.linux.loop.ElasticPool;
import io.orrery.linux.loop.EventLoop;
import io.orrery.linux.process.ThisProcess;
import io.orrery.mca.Inventory;
import io.orrery.support.MemoryBudget;
import io.orrery.support.Problems;
import io.orrery.support.Reasons;
import io.orrery.support.Workers;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** A virtual machine as its users see it, from any thread. */
public final class VirtualMachine implements Dvm {
    private static final Duration CLOSING_PATIENCE = Duration.ofSeconds(20);

    private final String name;
    private final Services services;
    private final JobDefaults defaults;
    private final Consumer<VirtualMachine> onClosed;
    private final EventLoop loop;
    private final ElasticPool workers;
    private final Dispatcher dispatcher;
    private final Daemons daemons;
    private final Site site;
    private final NodeRequests nodeRequests;
    private final CompletableFuture<Void> closed = new CompletableFuture<>();
    private boolean closing;

    /**
     * @param wanted the nodes of the pool that get a daemon at once
     * @param spec empty for a machine that runs one job, and then closes
     */
    public VirtualMachine(
            Site site, BitSet wanted, Optional<DvmSpec> spec, Services services, Consumer<VirtualMachine> onClosed) {
        this.services = services;
        this.onClosed = onClosed;
        boolean daemonOnHeadNode = HeadNode.getsDaemon(site, wanted, services.selector());
        try {
            loop = new EventLoop("orrery-events", this::onBug);
        } catch (SystemError e) {
            throw new ProblemException("cannot start", Reasons.of(e), e.remedy());
        }
        workers = new ElasticPool("orrery-callers", loop);
        var memory = new MemoryBudget(Runtime.getRuntime().maxMemory(), ThisProcess.hostName());
        dispatcher = new Dispatcher(
                new HeadPlatform(loop, workers, memory, loop.arrays()::give, loop::onceReadable),
                site,
                wanted,
                services.daemonSource(loop, memory, site, daemonOnHeadNode),
                spec.isPresent() ? Optional.empty() : Optional.of(this::close));
        daemons = dispatcher.services().daemons();
        this.site = site;
        nodeRequests = new NodeRequests(loop, workers, site, daemons);
        dispatcher.services().debug().watch(loop);
        name = spec.isEmpty() || spec.get().name().isEmpty()
                ? dispatcher.services().namePrefix()
                : spec.get().name();
        defaults = new JobDefaults(
                spec.isEmpty() ? Map.of() : spec.get().parameters(), services.selector(), site.settings());
    }

    private void onBug(Throwable bug) {
        dispatcher.onBug(bug);
    }

    /** Starts the daemons, and waits until jobs can run. If they never can, it closes the machine and says why. */
    public Dvm start() {
        return closingOnFailure(() -> {
            daemons.start();
            daemons.ready.join();
            return this;
        });
    }

    /** Begins to start the daemons, and accepts the machine's only job. */
    public Job run(JobSpec spec, JobSettings job, JobEvents events) {
        return closingOnFailure(() -> {
            daemons.start();
            return accept(spec, job, events);
        });
    }

    private <T> T closingOnFailure(Supplier<T> step) {
        try {
            return step.get();
        } catch (RuntimeException e) {
            close();
            throw e instanceof CompletionException ? new ProblemException(Problems.of(e)) : e;
        }
    }

    public boolean isForOneJob() {
        return dispatcher.isForOneJob();
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public Job submit(JobSpec spec) {
        var events = new JobEvents(spec.listener());
        try {
            return accept(spec, JobSettings.of(spec, defaults, services.selector(), events::warn), events);
        } catch (ProblemException e) {
            events.deliverBeforeRefusal();
            throw e;
        }
    }

    private Job accept(JobSpec spec, JobSettings settings, JobEvents events) {
        requireOpen();
        JobRunner job = dispatcher.check(spec, settings, events);
        synchronized (this) {
            requireOpen();
            dispatcher.accept(job);
        }
        return job.handle();
    }

    private synchronized void requireOpen() {
        if (closing) {
            throw new ProblemException("the virtual machine " + name + " is closed", "", "start another");
        }
    }

    @Override
    public Optional<Job> attach(int id) {
        return dispatcher.jobs().find(id);
    }

    @Override
    public List<JobStatus> jobs() {
        return dispatcher.jobs().statuses();
    }

    @Override
    public List<NodeStatus> nodes() {
        return dispatcher.services().slots().nodes();
    }

    @Override
    public List<NodeDetails> nodeDetails() {
        return dispatcher.services().slots().details(daemons.nodes());
    }

    @Override
    public CompletableFuture<Void> add(Hosts hosts) {
        return nodeRequests.add(() -> new HostLists(site.settings()).wish(hosts));
    }

    @Override
    public CompletableFuture<Void> drain(String host) {
        return nodeRequests.drain(host);
    }

    @Override
    public List<Inventory.Installed> components() {
        return services.installer().installed();
    }

    @Override
    public void install(Path jar) {
        requireOpen();
        dispatcher.changes().install(jar, services.installer());
    }

    @Override
    public void remove(String component) {
        requireOpen();
        dispatcher.changes().remove(component, services.installer());
    }

    @Override
    public void close() {
        boolean first;
        synchronized (this) {
            first = !closing;
            closing = true;
        }
        if (!first) {
            closed.join();
            return;
        }
        try {
            List<JobRunner> left = dispatcher.jobs().live();
            var ends = new ArrayList<CompletableFuture<?>>();
            for (JobRunner job : left) {
                job.handle().cancel();
                ends.add(job.handle().ended());
            }
            if (!Workers.awaitAll(ends, CLOSING_PATIENCE)) {
                loop.execute(() -> left.forEach(
                        job -> job.giveUp(new Problem("the virtual machine " + name + " has closed", "", ""))));
            }
            daemons.close();
            loop.close();
            nodeRequests.close();
            workers.close();
            onClosed.accept(this);
        } finally {
            closed.complete(null);
        }
    }
}
