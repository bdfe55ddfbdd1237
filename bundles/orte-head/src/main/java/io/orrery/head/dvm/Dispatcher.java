package io.orrery.head.dvm;

import io.orrery.api.NodeDetails.State;
import io.orrery.api.Plan;
import io.orrery.base.Problem;
import io.orrery.base.ProblemException;
import io.orrery.daemon.DebugLog;
import io.orrery.head.campaign.Campaign;
import io.orrery.head.campaign.CampaignSetup;
import io.orrery.head.names.JobDirectory;
import io.orrery.head.nodes.ComponentChanges;
import io.orrery.head.nodes.DaemonSource;
import io.orrery.head.nodes.Daemons;
import io.orrery.head.nodes.Site;
import io.orrery.head.ports.PortPool;
import io.orrery.head.queue.JobQueue;
import io.orrery.head.queue.Slots;
import io.orrery.head.run.HeadPlatform;
import io.orrery.head.run.JobServices;
import io.orrery.head.run.WorldRunner;
import io.orrery.protocol.PortRange;
import io.orrery.protocol.Report;
import io.orrery.support.Problems;
import io.orrery.support.Scheduler;
import io.orrery.support.Secrets;
import io.orrery.support.SerialExecutor;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/** Builds what a virtual machine's jobs share, and passes the daemons' news on to them. Its state belongs to the event loop. */
public final class Dispatcher implements Daemons.Listener {
    /** Completes when a node has come, changed or gone, and after a bug. */
    final CompletableFuture<Void> spoiled = new CompletableFuture<>();

    private final JobServices services;
    private final Campaign campaign;
    private final ComponentChanges changes;

    private final Executor logWriter;
    private final boolean tracesReports;
    /** @param wanted the nodes of the pool that get a daemon at once */
    public Dispatcher(HeadPlatform platform, Site site, BitSet wanted, DaemonSource source, CampaignSetup setup) {
        Scheduler loop = platform.loop();
        var daemons = new Daemons(loop, platform.workers(), site, wanted, source, this);
        var slots = new Slots(daemons::cluster);
        var secrets = new Secrets();

        services = new JobServices(
                platform,
                daemons,
                slots,
                new PortPool(PortRange.of(site.settings()), site.settings().get(PortRange.PER_JOB)),
                new JobQueue(slots, loop, setup.lines()),
                new JobDirectory<>(loop, platform.memory()),
                "orrery-" + secrets.nextHex(6),
                setup.table()::nextId,
                setup.table()::launchIdOf,
                secrets,
                new DebugLog(site.settings()));
        changes = new ComponentChanges(loop, daemons);
        logWriter = new SerialExecutor(platform.workers());
        tracesReports = services.debug().tracesReports();
        campaign = new Campaign(services, setup);
    }

    public JobServices services() {
        return services;
    }

    public Campaign campaign() {
        return campaign;
    }

    ComponentChanges changes() {
        return changes;
    }

    @Override
    public void onProgress(int reported, int total) {
        campaign.onDaemonsReported(reported, total);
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
        spoiled.complete(null);
        services.directory().all().forEach(world -> world.onDaemonLost(daemon, problem));
        changes.onAnswer(daemon, Optional.empty());
    }

    @Override
    public CompletableFuture<Void> onJoining(List<Integer> daemons) {
        spoiled.complete(null);
        return changes.catchUp(daemons, services.platform().workers());
    }

    @Override
    public void onNodeChanged(Plan.Node node, State state, String reason) {
        spoiled.complete(null);
        services.queue().onSlotsFreed();
    }

    @Override
    public boolean isInUse(int node) {
        return services.slots().isInUse(node);
    }

    /** Takes what was thrown on the loop outside every job's guard. What the jobs share may be broken, so they end, and do not hang. */
    void onBug(Throwable bug) {
        spoiled.complete(null);
        Problem problem = Problems.internal(bug);
        log(problem.summary());
        services.daemons().ready.completeExceptionally(new ProblemException(problem));
        campaign.onBug(problem);
    }
}
