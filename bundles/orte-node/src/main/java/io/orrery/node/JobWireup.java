package io.orrery.node;

import io.orrery.base.Problem;
import io.orrery.base.ProblemException;
import io.orrery.daemon.ExitStatus;
import io.orrery.daemon.Launch;
import io.orrery.daemon.Report;
import io.orrery.linux.Child;
import io.orrery.linux.ThisProcess;
import io.orrery.mca.Lease;
import io.orrery.mca.Selection;
import io.orrery.mca.Settings;
import io.orrery.support.Reasons;
import io.orrery.topo.CpuSet;
import io.orrery.topo.Topology;
import io.orrery.wireup.JobMap;
import io.orrery.wireup.Wireup;
import io.orrery.wireup.WireupJob;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The wire-up components of one job on this node, and how far each rank has come with them. */
final class JobWireup implements WireupJob {
    private final int job;
    private final Launch launch;
    private final NodeServices services;
    private final List<Wireup.Session> sessions = new ArrayList<>();
    private final Map<Integer, Report.Progress> progress = new HashMap<>();
    private final SingletonGuard singletonGuard = new SingletonGuard();
    private Selection<Wireup> selection = new Selection<>(List.of(), List.of());
    private boolean oversubscribed;
    private int joinedRanks;
    private volatile boolean closed;

    JobWireup(int job, Launch launch, NodeServices services) {
        this.job = job;
        this.launch = launch;
        this.services = services;
    }

    /** Leases and opens the components. This blocks, so it runs off the loop, before any other call. */
    void open() {
        CpuSet usable = CpuSet.EMPTY;
        for (CpuSet cpus : launch.bindings()) {
            usable = usable.union(cpus.isEmpty() ? topology().allowed() : cpus);
        }
        oversubscribed = map().localSize(node()) > usable.size();
        selection = services.selector.select(Wireup.FRAMEWORK, launch.settings());
        for (Lease<Wireup> lease : selection.winners()) {
            lease.onRevoked(this::fail);
            sessions.add(lease.get().open(this));
        }
    }

    /** Returns the most descriptors that wire-up takes for one rank. */
    int descriptorsPerRank() {
        int count = 0;
        for (Wireup.Session session : sessions) {
            count += session.descriptorsPerRank();
        }
        return count;
    }

    void prepare(Rank rank, Map<String, String> environment) {
        for (Wireup.Session session : sessions) {
            session.prepare(rank);
        }
        if (map().size() > 1) {
            singletonGuard.protect(environment);
        }
    }

    /** Reports a rank's exit. Call it as a task of its own, so that what components said before has taken effect. */
    void reportExit(int rank, Child.Exit exit) {
        Report.Progress reached = progress.getOrDefault(rank, Report.Progress.NEVER_JOINED);
        if (reached == Report.Progress.NEVER_JOINED && (exit.code() != 0 || exit.signal() != 0)) {
            singletonGuard.takeHint(selection).ifPresent(launch.settings()::warn);
        }
        services.head.accept(new Report.Exited(job, rank, exit.code(), exit.signal(), reached));
        for (Wireup.Session session : sessions) {
            guarded(() -> session.ended(rank));
        }
    }

    /** Ends the sessions, on the loop. */
    void close() {
        closed = true;
        for (Wireup.Session session : sessions) {
            guarded(session::close);
        }
    }

    /** Gives the components back. This may block. */
    void release() {
        selection.close();
    }

    /** A component's bug fails its job, and no other. */
    void guarded(Runnable call) {
        try {
            call.run();
        } catch (RuntimeException | LinkageError e) {
            fail(problemOf(e));
        }
    }

    static Problem problemOf(Throwable error) {
        return error instanceof ProblemException known
                ? known.problem()
                : new Problem(
                        "a wireup component failed on " + ThisProcess.hostName(),
                        Reasons.of(error),
                        "leave it out with --mca wireup ^NAME, and tell its author");
    }

    @Override
    public String name() {
        return launch.name();
    }

    @Override
    public String secret() {
        return launch.secret();
    }

    @Override
    public JobMap map() {
        return launch.map();
    }

    @Override
    public int node() {
        return launch.node();
    }

    @Override
    public Settings settings() {
        return launch.settings();
    }

    @Override
    public Topology topology() {
        return services.topology;
    }

    @Override
    public CpuSet cpusOf(int rank) {
        return launch.cpusOf(rank);
    }

    @Override
    public boolean isOversubscribed() {
        return oversubscribed;
    }

    @Override
    public Path directory() {
        return services.directories.temporary(job);
    }

    @Override
    public Path sharedMemoryDirectory() {
        return services.directories.sharedMemory(job);
    }

    @Override
    public void joined(int rank) {
        onLoop(() -> advance(rank, Report.Progress.JOINED));
    }

    @Override
    public void finalized(int rank) {
        onLoop(() -> advance(rank, Report.Progress.FINALIZED));
    }

    private void advance(int rank, Report.Progress next) {
        boolean waitedBefore = joinedRanks > 0;
        joinedRanks +=
                (next == Report.Progress.JOINED ? 1 : 0) - (progress.put(rank, next) == Report.Progress.JOINED ? 1 : 0);
        if (waitedBefore != joinedRanks > 0) {
            services.head.accept(new Report.Waiting(job, joinedRanks > 0));
        }
    }

    @Override
    public void abort(int rank, int status, String message) {
        onLoop(() -> services.head.accept(new Report.Aborted(job, rank, status, message)));
    }

    @Override
    public void fail(Problem problem) {
        onLoop(() -> services.head.accept(new Report.Failed(job, ExitStatus.FAILED, problem)));
    }

    private void onLoop(Runnable task) {
        services.loop.execute(() -> {
            if (!closed) {
                task.run();
            }
        });
    }
}
