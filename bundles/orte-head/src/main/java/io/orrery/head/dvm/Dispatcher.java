package io.orrery.head.dvm;

import io.orrery.api.JobEvent;
import io.orrery.api.JobSpec;
import io.orrery.api.JobStatus;
import io.orrery.api.NodeDetails.State;
import io.orrery.api.Plan;
import io.orrery.base.Problem;
import io.orrery.base.ProblemException;
import io.orrery.daemon.DebugLog;
import io.orrery.head.events.JobEvents;
import io.orrery.head.names.JobDirectory;
import io.orrery.head.nodes.ComponentChanges;
import io.orrery.head.nodes.DaemonSource;
import io.orrery.head.nodes.Daemons;
import io.orrery.head.nodes.Site;
import io.orrery.head.ports.PortPool;
import io.orrery.head.queue.Demand;
import io.orrery.head.queue.JobQueue;
import io.orrery.head.queue.Slots;
import io.orrery.head.run.HeadPlatform;
import io.orrery.head.run.JobRunner;
import io.orrery.head.run.JobServices;
import io.orrery.head.run.WorldRunner;
import io.orrery.head.settings.JobSettings;
import io.orrery.protocol.PortRange;
import io.orrery.protocol.Report;
import io.orrery.support.Problems;
import io.orrery.support.Scheduler;
import io.orrery.support.Secrets;
import io.orrery.support.SerialExecutor;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;

/** The heart of a virtual machine: it takes jobs in, and passes the daemons' news on to them. Its state belongs to the event loop. */
public final class Dispatcher implements Daemons.Listener {
    private final JobServices services;
    private final JobTable jobs;
    private final ComponentChanges changes;
    private final Optional<Runnable> afterOnlyJob;
    private final Executor logWriter;
    private final boolean tracesReports;
    /** The jobs that came while the daemons started. */
    private final List<JobRunner> held = new ArrayList<>();

    private int reportedDaemons = 1;

    /**
     * @param wanted the nodes of the pool that get a daemon at once
     * @param afterOnlyJob if the machine is for one job, what closes it after that
     */
    public Dispatcher(
            HeadPlatform platform, Site site, BitSet wanted, DaemonSource source, Optional<Runnable> afterOnlyJob) {
        this.afterOnlyJob = afterOnlyJob;
        Scheduler loop = platform.loop();
        var daemons = new Daemons(loop, platform.workers(), site, wanted, source, this);
        var slots = new Slots(daemons::cluster);
        var secrets = new Secrets();
        jobs = new JobTable(site.settings());
        services = new JobServices(
                platform,
                daemons,
                slots,
                new PortPool(PortRange.of(site.settings()), site.settings().get(PortRange.PER_JOB)),
                new JobQueue(slots, loop),
                new JobDirectory<>(loop, platform.memory()),
                "orrery-" + secrets.nextHex(6),
                jobs::nextId,
                secrets,
                new DebugLog(site.settings()));
        changes = new ComponentChanges(loop, daemons);
        logWriter = new SerialExecutor(platform.workers());
        tracesReports = services.debug().tracesReports();
        var unused = daemons.ready.whenCompleteAsync((nothing, failure) -> admitHeld(), loop);
    }

    public JobServices services() {
        return services;
    }

    public JobTable jobs() {
        return jobs;
    }

    ComponentChanges changes() {
        return changes;
    }

    boolean isForOneJob() {
        return afterOnlyJob.isPresent();
    }

    /**
     * Checks a job and gives it its id. This may block.
     *
     * @throws ProblemException if it is refused
     */
    public JobRunner check(JobSpec spec, JobSettings settings, JobEvents events) {
        var demand = new Demand(settings.request(), settings.settings(), spec.inputRank());
        if (services.daemons().firstCount() == 1 || !isForOneJob()) {
            demand.placementAlone(services.daemons().cluster());
        }
        return new JobRunner(new JobRunner.Submission(spec, settings, demand, events), services, this::onEnded);
    }

    /** Takes a checked job in. Safe from any thread. */
    public void accept(JobRunner job) {
        jobs.add(job);
        services.platform().loop().execute(() -> {
            services.trace(job.id(), "is queued");
            if (isForOneJob()) {
                job.startClockEarly();
                job.publish(new JobEvent.DaemonsReported(
                        reportedDaemons, services.daemons().firstCount()));
            }
            held.add(job);
            if (services.daemons().ready.isDone()) {
                admitHeld();
            }
        });
    }

    private void admitHeld() {
        List<JobRunner> admitted = List.copyOf(held);
        held.clear();
        try {
            services.daemons().ready.join();
        } catch (CompletionException e) {
            admitted.forEach(job -> job.onRefused(Problems.of(e)));
            return;
        }
        for (JobRunner job : admitted) {
            job.onDaemonsReady();
        }
    }

    private void onEnded(JobStatus status, Runnable announcement) {
        jobs.onEnded(status);
        services.platform().workers().execute(() -> {
            try {
                afterOnlyJob.ifPresent(Runnable::run);
            } finally {
                announcement.run();
            }
        });
    }

    @Override
    public void onProgress(int reported, int total) {
        reportedDaemons = reported;
        jobs.live().forEach(job -> job.publish(new JobEvent.DaemonsReported(reported, total)));
    }

    @Override
    public void onReport(int daemon, Report report) {
        if (tracesReports) {
            services.debug()
                    .log("daemon " + daemon + " reports " + report.getClass().getSimpleName() + " for job "
                            + report.job());
        }
        WorldRunner world = services.directory().find(report.job());
        if (report instanceof Report.Logged logged) {
            log("job " + logged.job() + ": " + logged.text());
        } else if (world != null) {
            world.onReport(daemon, report);
        } else if (report instanceof Report.Swapped swapped) {
            changes.onAnswer(daemon, swapped.failure());
        }
    }

    private void log(String text) {
        logWriter.execute(() -> Problems.log(text));
    }

    @Override
    public void onLost(int daemon, Problem problem) {
        services.directory().all().forEach(world -> world.onDaemonLost(daemon, problem));
        changes.onAnswer(daemon, Optional.empty());
    }

    @Override
    public CompletableFuture<Void> onJoining(List<Integer> daemons) {
        return changes.bringLevel(daemons, services.platform().workers());
    }

    @Override
    public void onNodeChanged(Plan.Node node, State state, String reason) {
        services.queue().onSlotsFreed();
    }

    @Override
    public boolean isInUse(int node) {
        return services.slots().isInUse(node);
    }

    /** Takes what was thrown on the loop outside every job's guard. What the jobs share may be broken, so they end, and do not hang. */
    void onBug(Throwable bug) {
        Problem problem = Problems.internal(bug);
        log(problem.summary());
        services.daemons().ready.completeExceptionally(new ProblemException(problem));
        jobs.live().forEach(job -> job.onBug(problem));
    }
}
