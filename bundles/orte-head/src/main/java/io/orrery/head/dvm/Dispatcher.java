package io.orrery.head.dvm;

import io.orrery.api.JobEvent;
import io.orrery.api.JobStatus;
import io.orrery.base.Problem;
import io.orrery.base.ProblemException;
import io.orrery.daemon.DebugLog;
import io.orrery.head.Head;
import io.orrery.head.job.World;
import io.orrery.head.names.JobDirectory;
import io.orrery.head.nodes.ComponentChanges;
import io.orrery.head.nodes.Daemons;
import io.orrery.head.nodes.Site;
import io.orrery.head.queue.JobQueue;
import io.orrery.head.queue.Slots;
import io.orrery.linux.SystemError;
import io.orrery.linux.loop.ElasticPool;
import io.orrery.linux.loop.EventLoop;
import io.orrery.protocol.Report;
import io.orrery.support.Problems;
import io.orrery.support.Reasons;
import io.orrery.support.Secrets;
import java.util.BitSet;
import java.util.Optional;

/** What the jobs of one virtual machine share. All its state belongs to one event loop. */
public final class Dispatcher implements Daemons.Listener {
    public final Secrets secrets = new Secrets();

    /** Starts the names of its jobs. */
    public final String uniqueName = "orrery-" + secrets.nextHex(6);

    final boolean forOneJob;
    public final EventLoop loop;
    /** For the user's code, and whatever else may block for long. */
    final ElasticPool callers;

    public final Daemons daemons;
    public final Slots slots;
    final JobQueue queue;
    final JobTable jobs;
    public final JobDirectory intercom;
    final ComponentChanges changes;

    private final DebugLog debug;
    private final boolean tracesReports;
    private final Runnable afterOnlyJob;
    private int reportedDaemons = 1;

    /** @param afterOnlyJob if it is for one job, what closes it after that */
    Dispatcher(Site site, BitSet wanted, Head.Services services, Optional<Runnable> afterOnlyJob) {
        this.forOneJob = afterOnlyJob.isPresent();
        this.afterOnlyJob = afterOnlyJob.orElse(() -> {});
        debug = new DebugLog(site.settings());
        tracesReports = debug.tracesReports();
        jobs = new JobTable(site.settings());
        try {
            loop = new EventLoop("orrery-events", this::onBug);
        } catch (SystemError e) {
            throw new ProblemException("cannot start", Reasons.of(e), e.remedy());
        }
        debug.watch(loop);
        callers = new ElasticPool("orrery-callers", loop);
        daemons = new Daemons(loop, site, wanted, services, this);
        slots = new Slots(daemons::cluster);
        queue = new JobQueue(slots, daemons.ready);
        intercom = new JobDirectory(loop, callers, daemons);
        changes = new ComponentChanges(loop, daemons);
        var unused = daemons.ready.whenCompleteAsync((nothing, failure) -> queue.advance(), loop);
    }

    /** Safe from any thread. A machine's only job can be cancelled, and its time runs, while the daemons start. */
    void enqueue(JobRunner job) {
        jobs.add(job);
        loop.execute(() -> {
            trace(job.id(), "is queued");
            if (forOneJob) {
                job.startClock();
                job.events.publish(new JobEvent.DaemonsReported(reportedDaemons, daemons.firstCount()));
            }
            queue.add(job);
        });
    }

    void dequeue(JobRunner job) {
        queue.remove(job);
        loop.execute(queue::advance);
    }

    public void release(Slots.Grant grant) {
        slots.release(grant);
        loop.execute(queue::advance);
    }

    /** Runs the announcement off the loop, once there is nothing more to clean up. */
    void onEnded(JobStatus status, Runnable announce) {
        jobs.onEnded(status);
        callers.execute(() -> {
            afterOnlyJob.run();
            announce.run();
        });
    }

    @Override
    public void onProgress(int reported, int total) {
        reportedDaemons = reported;
        jobs.live().forEach(job -> job.events.publish(new JobEvent.DaemonsReported(reported, total)));
    }

    @Override
    public void onReport(int daemon, Report report) {
        if (tracesReports) {
            debug.log(
                    "daemon " + daemon + " reports " + report.getClass().getSimpleName() + " for job " + report.job());
        }
        World world = intercom.worldOf(report.job());
        if (world != null) {
            world.onReport(daemon, report);
        } else if (report instanceof Report.Swapped swapped) {
            changes.onAnswer(daemon, swapped.failure());
        }
    }

    @Override
    public void onLost(int daemon, Problem problem) {
        intercom.worlds().forEach(world -> world.onDaemonLost(daemon, problem));
        changes.onAnswer(daemon, Optional.empty());
        queue.advance();
    }

    public void trace(int job, String event) {
        if (debug.tracesStates()) {
            debug.log("job " + job + " " + event);
        }
    }

    /** A bug on the event thread must end the jobs, and not leave them hanging. */
    private void onBug(Throwable bug) {
        Problem problem = Problems.internal(bug);
        daemons.ready.completeExceptionally(new ProblemException(problem));
        jobs.live().forEach(job -> job.onBug(problem));
    }
}
