package io.orrery.head;

import static java.util.Objects.requireNonNull;

import io.orrery.api.Dvm;
import io.orrery.api.Job;
import io.orrery.api.JobSpec;
import io.orrery.base.Problem;
import io.orrery.base.ProblemException;
import io.orrery.daemon.Network;
import io.orrery.daemon.Report;
import io.orrery.linux.EventLoop;
import io.orrery.linux.SystemError;
import io.orrery.mca.Selector;
import io.orrery.mca.Settings;
import io.orrery.placement.Cluster;
import io.orrery.placement.HostPool;
import io.orrery.placement.Placement;
import io.orrery.placement.Placer;
import io.orrery.placement.Usage;
import io.orrery.support.Problems;
import io.orrery.support.Reasons;
import io.orrery.support.Secrets;
import io.orrery.topo.Topology;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** One virtual machine: its daemons, its queue and its jobs. All their state belongs to one event loop. */
final class VirtualMachine implements Dvm, RunningJob.Machine, Network.Listener {
    private static final Duration CLOSING_PATIENCE = Duration.ofSeconds(20);

    private final String name = "orrery-" + Secrets.hex(6);
    private final Settings settings;
    private final Map<String, String> defaults;
    private final Selector selector;
    private final Consumer<VirtualMachine> onClosed;
    private final EventLoop loop;
    private final CallerPool callers;
    private final Daemons daemons;
    private final Usage usage = new Usage();
    private final Map<Integer, RunningJob> jobs = new ConcurrentHashMap<>();
    private final Queue<RunningJob> queue = new ArrayDeque<>();
    private final Map<Integer, Problem> lostDaemons = new HashMap<>();

    /** Completes once all daemons have told their hardware, or with the first that fails to. */
    private final CompletableFuture<Cluster> cluster = new CompletableFuture<>();

    private final CompletableFuture<Daemons> created = new CompletableFuture<>();
    private final CompletableFuture<Void> closed = new CompletableFuture<>();
    private int lastJobId;
    private boolean closing;
    private volatile boolean forOneJob;

    /** @param wanted the nodes of the pool that get a daemon */
    VirtualMachine(
            HostPool pool,
            BitSet wanted,
            Topology localTopology,
            Map<String, String> defaults,
            Settings settings,
            Head.Services services,
            Consumer<VirtualMachine> onClosed) {
        this.settings = settings;
        this.defaults = defaults;
        this.selector = services.selector();
        this.onClosed = onClosed;
        try {
            loop = new EventLoop("orrery-events", this::onBug);
        } catch (SystemError e) {
            throw new ProblemException("cannot start", Reasons.of(e), e.remedy());
        }
        callers = new CallerPool(loop);
        try {
            daemons = new Daemons(loop, pool, wanted, localTopology, settings, services, this);
        } catch (RuntimeException e) {
            loop.close();
            throw e;
        }
        created.complete(daemons);
        if (daemons.isLocalOnly()) {
            cluster.complete(daemons.cluster(List.of(), settings));
        }
    }

    /** Waits until jobs can run. If they never can, it closes the machine and says why. */
    VirtualMachine awaitReady() {
        try {
            cluster.join();
            return this;
        } catch (CompletionException e) {
            close();
            throw new ProblemException(((ProblemException) requireNonNull(e.getCause())).problem());
        }
    }

    /** Runs the machine's only job. It can be cancelled, and its time runs, while the daemons start. */
    Job runAndClose(JobSpec spec, JobSettings job, JobEvents events) {
        forOneJob = true;
        try {
            return accept(spec, job, events);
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

    private synchronized Job accept(JobSpec spec, JobSettings jobSettings, JobEvents events) {
        if (closing) {
            throw new ProblemException("cannot submit a job", "its virtual machine is closed", "start another");
        }
        var job = new RunningJob(lastJobId + 1, name, spec, jobSettings, events, this);
        if (!forOneJob || daemons.isLocalOnly()) {
            job.placementAlone(cluster.join());
        }
        lastJobId++;
        if (forOneJob) {
            events.deliverOn(callers);
        }
        jobs.put(job.id(), job);
        loop.execute(() -> {
            queue.add(job);
            if (forOneJob) {
                job.startClock();
            }
            startQueued();
        });
        return job;
    }

    private void startQueued() {
        while (!queue.isEmpty() && cluster.isDone()) {
            RunningJob job = queue.element();
            try {
                Optional<Placement> placement = placeNow(job);
                if (placement.isEmpty()) {
                    return;
                }
                queue.remove();
                usage.add(placement.get());
                job.launch(placement.get());
            } catch (ProblemException e) {
                job.refuse(e.problem());
            } catch (CompletionException e) {
                job.refuse(((ProblemException) requireNonNull(e.getCause())).problem());
            }
        }
    }

    /** Returns nothing if the job must wait for others to end. */
    private Optional<Placement> placeNow(RunningJob job) {
        Placement placement = job.placementAlone(cluster.join());
        try {
            placement = usage.isIdle()
                    ? placement
                    : Placer.place(job.request().withSizesOf(placement), cluster.join(), usage);
        } catch (ProblemException mustWait) {
            return Optional.empty();
        }
        for (int daemon : daemons.of(placement)) {
            Problem loss = lostDaemons.get(daemon);
            if (loss != null) {
                throw new ProblemException(loss);
            }
        }
        return Optional.of(placement);
    }

    @Override
    public void onReady(List<Topology> topologies) {
        // Daemons may report before the constructor has returned.
        var unused = created.thenAcceptAsync(
                started -> {
                    cluster.complete(started.cluster(topologies, settings));
                    startQueued();
                },
                loop);
    }

    @Override
    public void onReport(int daemon, Report report) {
        RunningJob job = jobs.get(report.job());
        if (job != null) {
            job.onReport(daemon, report);
        }
    }

    @Override
    public void onLost(BitSet lost, Problem problem) {
        cluster.completeExceptionally(new ProblemException(problem));
        lost.stream().forEach(daemon -> {
            lostDaemons.putIfAbsent(daemon, problem);
            jobs.values().forEach(job -> job.onDaemonLost(daemon, problem));
        });
        startQueued();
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
    public Daemons daemons() {
        return daemons;
    }

    @Override
    public void onRanksGone(RunningJob job, Optional<Placement> held) {
        queue.remove(job);
        held.ifPresent(usage::remove);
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
        Problem problem = Problems.internal(bug);
        cluster.completeExceptionally(new ProblemException(problem));
        for (RunningJob job : jobs.values()) {
            job.onBug(problem);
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
            daemons.close();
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
