package io.orrery.head;

import io.orrery.placement.Cluster;
import io.orrery.placement.HostPool;
import io.orrery.placement.Placement;
import io.orrery.placement.Placer;
import io.orrery.daemon.Topologies;
import io.orrery.topo.Topology;
import io.orrery.placement.Usage;

import io.orrery.api.Dvm;
import io.orrery.api.Job;
import io.orrery.api.JobSpec;
import io.orrery.base.Problem;
import io.orrery.base.ProblemException;
import io.orrery.daemon.NodeFactory;
import io.orrery.daemon.Order;
import io.orrery.daemon.Report;
import io.orrery.linux.EventLoop;
import io.orrery.linux.SystemError;
import io.orrery.mca.Selector;
import io.orrery.mca.Settings;
import io.orrery.support.Reasons;
import io.orrery.support.Secrets;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** One virtual machine: its nodes, its queue and its jobs. All their state belongs to one event loop. */
final class VirtualMachine implements Dvm, RunningJob.Machine {
    private static final Duration CLOSING_PATIENCE = Duration.ofSeconds(20);

    private final String name = "orrery-" + Secrets.hex(6);
    private final Cluster cluster;
    private final Usage usage = new Usage();
    private final Map<String, String> defaults;
    private final Selector selector;
    private final Consumer<VirtualMachine> onClosed;
    private final EventLoop loop;
    private final CallerPool callers;
    private final NodeFactory.Node localNode;
    private final Map<Integer, RunningJob> jobs = new ConcurrentHashMap<>();
    private final Queue<RunningJob> queue = new ArrayDeque<>();
    private final CompletableFuture<Void> closed = new CompletableFuture<>();
    private int lastJobId;
    private boolean closing;
    private volatile boolean forOneJob;

    VirtualMachine(HostPool pool,
            Map<String, String> defaults,
            Settings settings,
            Selector selector,
            NodeFactory nodes,
            Consumer<VirtualMachine> onClosed) {
        Topology topology = Topologies.load(selector, settings, "");
        cluster = Cluster.of(pool, node -> topology, settings);
        this.defaults = defaults;
        this.selector = selector;
        this.onClosed = onClosed;
        try {
            loop = new EventLoop("orrery-events", this::onBug);
        } catch (SystemError e) {
            throw new ProblemException("cannot start", Reasons.of(e), e.remedy());
        }
        callers = new CallerPool(loop);
        try {
            localNode = nodes.start(loop, settings, topology, report -> loop.execute(() -> onReport(0, report)));
        } catch (RuntimeException e) {
            loop.close();
            throw e;
        }
    }

    /** Runs the machine's only job. */
    Job runAndClose(JobSpec spec, JobSettings settings, JobEvents events) {
        forOneJob = true;
        try {
            return accept(spec, settings, events);
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    @Override
    public Job submit(JobSpec spec) {
        var events = new JobEvents(spec.listener());
        events.deliverOn(callers);
        return accept(spec, JobSettings.of(spec, defaults, selector, events::warn), events);
    }

    private synchronized Job accept(JobSpec spec, JobSettings settings, JobEvents events) {
        if (closing) {
            throw new ProblemException("cannot submit a job", "its virtual machine is closed", "start another");
        }
        // What does not fit an idle machine never will.
        Placement alone = Placer.place(settings.request(), cluster, new Usage());
        for (Placement.Share share : alone.shares()) {
            if (!cluster.pool().hosts().get(share.node()).local()) {
                throw new ProblemException("cannot run on " + cluster.nodes().get(share.node()).name(), "jobs run on this machine only", "name only localhost");
            }
        }
        var job = new RunningJob(lastJobId + 1, name, spec, settings, alone, events, this);
        lastJobId++;
        if (forOneJob) {
            events.deliverOn(callers);
        }
        jobs.put(job.id(), job);
        loop.execute(() -> {
            queue.add(job);
            startQueued();
        });
        return job;
    }

    private void startQueued() {
        while (!queue.isEmpty()) {
            RunningJob job = queue.element();
            Placement placement;
            try {
                placement = usage.isIdle() ? job.placement() : Placer.place(job.request().withSizesOf(job.placement()), cluster, usage);
            } catch (ProblemException mustWait) {
                return;
            }
            usage.add(placement);
            queue.remove().launch(placement);
        }
    }

    private void onReport(int node, Report report) {
        RunningJob job = jobs.get(report.job());
        if (job != null) {
            job.onReport(node, report);
        }
    }

    @Override
    public EventLoop loop() {
        return loop;
    }

    @Override
    public Executor callers() {
        return callers;
    }

    @Override
    public void send(int node, Order order) {
        localNode.obey(order);
    }

    @Override
    public void onRanksGone(RunningJob job) {
        if (!queue.remove(job)) {
            usage.remove(job.placement());
        }
        loop.execute(this::startQueued);
    }

    @Override
    public void onEnded(RunningJob job, Runnable announce) {
        jobs.remove(job.id());
        callers.execute(() -> {
            if (forOneJob) {
                close();
            }
            announce.run();
        });
    }

    /** A bug on the event thread must end the jobs, and not leave them hanging. */
    private void onBug(Throwable bug) {
        var trace = new StringWriter();
        bug.printStackTrace(new PrintWriter(trace));
        for (RunningJob job : jobs.values()) {
            job.onBug(new Problem("internal error", trace.toString(), "report this as a bug"));
        }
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
            endJobs();
            localNode.close();
            loop.close();
            callers.close();
            onClosed.accept(this);
        } finally {
            closed.complete(null);
        }
    }

    private void endJobs() {
        var ends = new ArrayList<CompletableFuture<?>>();
        for (RunningJob job : jobs.values()) {
            job.cancel();
            ends.add(job.ended());
        }
        if (!ends.isEmpty()) {
            CompletableFuture.allOf(ends.toArray(CompletableFuture<?>[]::new))
                    .completeOnTimeout(null, CLOSING_PATIENCE.toSeconds(), TimeUnit.SECONDS)
                    .join();
        }
    }
}
