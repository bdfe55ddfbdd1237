package io.orrery.node;

import static java.util.Objects.requireNonNull;

import io.orrery.api.Inspection;
import io.orrery.base.Problem;
import io.orrery.base.ProblemException;
import io.orrery.daemon.Fabric;
import io.orrery.linux.loop.EventLoop;
import io.orrery.linux.process.Child;
import io.orrery.linux.process.ThisProcess;
import io.orrery.mca.Lease;
import io.orrery.mca.Selection;
import io.orrery.mca.ValueType;
import io.orrery.mca.Variable;
import io.orrery.protocol.ExitStatus;
import io.orrery.protocol.Launch;
import io.orrery.protocol.Report;
import io.orrery.support.Reasons;
import io.orrery.topo.CpuSet;
import io.orrery.topo.Topology;
import io.orrery.wireup.Wait;
import io.orrery.wireup.Wireup;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The wire-up components of one job on this node, and how far each rank has come with them. */
final class JobWireup {
    static final Variable<Long> FULL_MODEX_CUTOFF = Variable.of(
                    "orte_full_modex_cutoff",
                    ValueType.UNSIGNED_INT,
                    0xffffffffL,
                    "With this many ranks or more, fences carry no data, and a peer's is fetched on demand")
            .withSynonym("hostname_cutoff", Variable.Flag.DEPRECATED)
            .withSynonym("ompi_hostname_cutoff", Variable.Flag.DEPRECATED);

    /** After so long in a fence, the head is asked to check that no rank has left. */
    private static final Duration FENCE_PATIENCE = Duration.ofSeconds(1);

    private Fabric.@Nullable Peers peers;
    private int fences;
    private @Nullable CompletableFuture<Optional<Path>> topologyFile;
    final JobListeners listeners;
    final Questions questions;
    private final Set<EventLoop.Timer> timers = new HashSet<>();
    private final Runnable onFirstJoin;

    private final int job;
    private final Launch launch;
    private final NodeServices services;
    private final Map<String, Wireup.Session> sessions = new LinkedHashMap<>();
    private final Map<Integer, Inspection.Progress> progress = new HashMap<>();
    private final SingletonGuard singletonGuard = new SingletonGuard();
    private Selection<Wireup> selection = new Selection<>(List.of(), List.of());
    private boolean oversubscribed;
    private int joinedRanks;
    private volatile boolean closed;

    JobWireup(int job, Launch launch, NodeServices services, Runnable onFirstJoin) {
        this.onFirstJoin = onFirstJoin;
        questions = new Questions(job, this, services.head);
        this.job = job;
        this.launch = launch;
        this.services = services;
        listeners = new JobListeners(services, this);
    }

    /** Leases and opens the components. This blocks, so it runs off the loop, before any other call. */
    void open() {
        CpuSet usable = CpuSet.EMPTY;
        int[] ranks = launch.map().ranksOn(launch.node());
        for (int rank : ranks) {
            usable = usable.union(launch.cpusOf(rank).isEmpty() ? topology().allowed() : launch.cpusOf(rank));
        }
        oversubscribed = Math.min(ranks.length, launch.seats().atOnce().get(launch.node())) > usable.size();
        peers = (launch.daemons().size() > 1 ? services.fabric : Fabric.ALONE).open(job, launch, this::onMessage);
        selection = services.selector.select(Wireup.FRAMEWORK, launch.settings());
        var replaced = new HashSet<String>();
        for (Lease<Wireup> lease : selection.winners()) {
            replaced.addAll(lease.get().replaces(launch.settings()));
        }
        for (Lease<Wireup> lease : selection.winners()) {
            if (!replaced.contains(lease.name())) {
                lease.onRevoked(this::fail);
                sessions.put(lease.name(), lease.get().open(new ComponentPort(lease.name(), this, launch)));
            }
        }
    }

    /** Returns the most descriptors that wire-up takes for one rank. */
    int descriptorsPerRank() {
        int count = 0;
        for (Wireup.Session session : sessions.values()) {
            count += session.descriptorsPerRank();
        }
        return count;
    }

    void prepare(Rank rank, Map<String, String> environment) {
        if (progress.containsKey(rank.rank())) {
            advance(rank.rank(), Inspection.Progress.NEVER_JOINED);
        }
        for (Wireup.Session session : sessions.values()) {
            session.prepare(rank);
        }
        if (launch.map().size() > 1) {
            singletonGuard.protect(environment);
        }
    }

    /** Reports a rank's exit. Call it as a task of its own, so that what components said before has taken effect. */
    void reportExit(int rank, Child.Exit exit) {
        Inspection.Progress reached = progressOf(rank);
        if (reached == Inspection.Progress.NEVER_JOINED && (exit.code() != 0 || exit.signal() != 0)) {
            singletonGuard.takeHint(selection).ifPresent(launch.settings()::warn);
        }
        services.head.accept(new Report.Exited(job, rank, exit.code(), exit.signal(), reached, fences));
        for (Wireup.Session session : sessions.values()) {
            guarded(() -> session.ended(rank));
        }
    }

    Inspection.Progress progressOf(int rank) {
        return progress.getOrDefault(rank, Inspection.Progress.NEVER_JOINED);
    }

    List<Wait> waits() {
        var waits = new ArrayList<Wait>();
        for (Wireup.Session session : sessions.values()) {
            guarded(() -> waits.addAll(session.waits()));
        }
        return waits;
    }

    List<Integer> ports() {
        return JobPorts.of(launch.seats().portBlock(), services.settings);
    }

    /** Safe from any thread. The task is dropped when the job ends. */
    void after(Duration delay, Runnable task) {
        onLoop(() -> {
            var timer = new EventLoop.Timer[1];
            timer[0] = services.loop.after(delay, () -> {
                timers.remove(timer[0]);
                guarded(task);
            });
            timers.add(timer[0]);
        });
    }

    /** Ends the sessions, on the loop. */
    void close() {
        closed = true;
        for (EventLoop.Timer timer : timers) {
            timer.cancel();
        }
        listeners.close();
        for (Wireup.Session session : sessions.values()) {
            guarded(session::close);
        }
    }

    /** Gives the components back. This may block. */
    void release() {
        selection.close();
        if (peers != null) {
            peers.close();
        }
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

    Topology topology() {
        return services.topology;
    }

    boolean isOversubscribed() {
        return oversubscribed;
    }

    Path directory() {
        return services.directories.temporary(job);
    }

    void topologyFile(Consumer<Optional<Path>> done) {
        onLoop(() -> {
            if (topologyFile == null) {
                topologyFile = CompletableFuture.supplyAsync(
                                () -> services.sharedTopology.writeTo(this::directory), services.chores)
                        .exceptionally(failure -> Optional.empty());
            }
            var unused = topologyFile.thenAccept(file -> onLoop(() -> done.accept(file)));
        });
    }

    Optional<Path> sharedMemoryPath() {
        return services.directories.sharedMemoryPath(job);
    }

    Path sharedMemoryDirectory() {
        return services.directories.sharedMemory(job);
    }

    void allgather(String component, BitSet ranks, byte[] contribution, Consumer<List<byte[]>> done) {
        onLoop(() -> {
            int fence = ranks.isEmpty() ? ++fences : 0;
            EventLoop.Timer patience = services.loop.after(
                    FENCE_PATIENCE, () -> onLoop(() -> services.head.accept(new Report.StuckInFence(job, fence))));
            requireNonNull(peers)
                    .allgather(
                            component,
                            ranks,
                            contribution,
                            all -> {
                                patience.cancel();
                                guarded(() -> done.accept(all));
                            },
                            this::fail);
        });
    }

    void send(String component, int node, byte[] message) {
        onLoop(() -> requireNonNull(peers).send(node, component, message));
    }

    void onMessage(int node, String component, byte[] message) {
        Wireup.Session session = sessions.get(component);
        if (session != null && !closed) {
            guarded(() -> session.onMessage(node, message));
        }
    }

    void advance(int rank, Inspection.Progress next) {
        onLoop(() -> {
            if (progress.isEmpty()) {
                onFirstJoin.run();
            }
            boolean waitedBefore = joinedRanks > 0;
            joinedRanks += (next == Inspection.Progress.JOINED ? 1 : 0)
                    - (progress.put(rank, next) == Inspection.Progress.JOINED ? 1 : 0);
            if (waitedBefore != (joinedRanks > 0)) {
                services.head.accept(new Report.Waiting(job, joinedRanks > 0));
            }
        });
    }

    void abort(int rank, int status, String message) {
        onLoop(() -> services.head.accept(new Report.Aborted(job, rank, status, message)));
    }

    void fail(Problem problem) {
        onLoop(() -> services.head.accept(new Report.Failed(job, ExitStatus.FAILED, problem)));
    }

    void onLoop(Runnable task) {
        services.loop.execute(() -> {
            if (!closed) {
                guarded(task);
            }
        });
    }
}
