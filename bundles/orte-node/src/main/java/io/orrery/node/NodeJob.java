package io.orrery.node;

import io.orrery.api.JobSpec;
import io.orrery.base.Problem;
import io.orrery.linux.Signals;
import io.orrery.linux.SystemError;
import io.orrery.linux.loop.EventLoop;
import io.orrery.linux.process.Child;
import io.orrery.linux.process.ProcessGroups;
import io.orrery.linux.process.ThisProcess;
import io.orrery.mca.ValueType;
import io.orrery.mca.Variable;
import io.orrery.protocol.ExitStatus;
import io.orrery.protocol.Launch;
import io.orrery.protocol.Recovery;
import io.orrery.protocol.Report;
import io.orrery.support.Reasons;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One job's ranks on this node, from the first check to the last clean-up. Confined to the event loop. */
final class NodeJob {
    static final Variable<Double> GRACE_SECONDS = Variable.of(
                    "odls_base_sigkill_timeout",
                    ValueType.DOUBLE,
                    1.0,
                    "Seconds between SIGTERM and SIGKILL, and for what a rank leaves in its process group to finish")
            .atLevel(3);

    /** A process that outlasts SIGKILL for so long is stuck in the kernel. */
    static final Duration UNKILLABLE_AFTER = Duration.ofSeconds(10);

    /** Keeps the spawner busy, and the descriptors of unborn ranks few. */
    private static final int SPAWNS_AHEAD = 4;

    /** Standard output, standard error, and the pidfd. */
    private static final int OWN_DESCRIPTORS_PER_RANK = 3;

    private final int job;
    private final Launch launch;
    private final NodeServices services;
    private final Runnable onFinished;
    private final Duration grace;
    private final int[] localRanks;
    final JobWireup wireup;
    final JobMonitor monitor;
    private final RankCommands commands;
    private final Recovery recovery;
    /** Less than all in a staged job. */
    private final int atOnce;

    private final JobInput input;
    private final JobOutput output;
    private final Map<Integer, Integer> restarts = new HashMap<>();
    /** Ranks to start again, once nothing is left of their last run. */
    private final Map<Rank, Child.Exit> toRestart = new HashMap<>();

    /** Those being started, running, or with something left in their group. */
    private final Set<Rank> ranks = new LinkedHashSet<>();

    private final Set<EventLoop.Timer> timers = new HashSet<>();
    private final CompletableFuture<Void> finished = new CompletableFuture<>();
    private long reservedDescriptors;
    private int nextToStart;
    private int spawning;
    private boolean preparing;
    private boolean killing;
    private boolean drained;
    private boolean released;
    private boolean cleaningUp;
    private volatile boolean terminating;

    NodeJob(int job, Launch launch, NodeServices services, Runnable onFinished) {
        this.job = job;
        this.launch = launch;
        this.services = services;
        this.onFinished = onFinished;
        grace = Duration.ofMillis((long) (1000 * Math.min(launch.settings().get(GRACE_SECONDS), Integer.MAX_VALUE)));
        localRanks = launch.map().ranksOn(launch.node());
        wireup = new JobWireup(job, launch, services, this::onFirstJoin);
        monitor = new JobMonitor(job, launch, services, wireup);
        commands = new RankCommands(launch);
        recovery = Recovery.of(launch.settings());
        atOnce = Math.min(localRanks.length, launch.seats().atOnce().get(launch.node()));
        input = new JobInput(job, services.loop, services.head);
        output = new JobOutput(job, launch.map().nodes().size(), services.loop, services.head, this::finishIfDone);
    }

    void prepare() {
        preparing = true;
        services.chores.execute(() -> {
            Report outcome = check();
            services.loop.execute(() -> {
                preparing = false;
                services.head.accept(outcome);
                finishIfDone();
            });
        });
    }

    private Report check() {
        try {
            int readers = 0;
            for (int rank : localRanks) {
                readers += launch.getsInput(rank) ? 1 : 0;
            }
            commands.resolve(localRanks);
            wireup.open();
            long wanted = (long) atOnce * (OWN_DESCRIPTORS_PER_RANK + wireup.descriptorsPerRank()) + readers;
            services.descriptors.reserve(wanted, atOnce);
            reservedDescriptors = wanted;
            return new Report.Prepared(job);
        } catch (LaunchFailure e) {
            return new Report.Failed(job, e.status, e.problem);
        } catch (RuntimeException | LinkageError e) {
            return new Report.Failed(job, ExitStatus.FAILED, JobWireup.problemOf(e));
        }
    }

    void start() {
        while (!terminating && spawning < SPAWNS_AHEAD && ranks.size() < atOnce && nextToStart < localRanks.length) {
            start(localRanks[nextToStart++]);
        }
    }

    private void start(int number) {
        Executable program = commands.of(number);
        Map<String, String> environment =
                RankEnvironment.of(program, job, launch, services.topology, number, restarts.getOrDefault(number, 0));
        var rank = new Rank(number, services.loop, wireup, environment);
        ranks.add(rank);
        spawning++;
        try {
            rank.openStandardStreams(launch, input, output);
            wireup.prepare(rank, environment);
        } catch (SystemError e) {
            fail(ExitStatus.FAILED, new Problem("cannot make pipes for rank " + number, Reasons.of(e), e.remedy()));
        } catch (RuntimeException | LinkageError e) {
            fail(ExitStatus.FAILED, JobWireup.problemOf(e));
        }
        services.spawner.submit(() -> {
            Child child = spawn(rank, program);
            services.loop.execute(() -> onSpawned(rank, child));
        });
    }

    private @Nullable Child spawn(Rank rank, Executable program) {
        try {
            return terminating ? null : rank.spawn(services.spawner, program, launch);
        } catch (LaunchFailure e) {
            services.loop.execute(() -> fail(e.status, e.problem));
            return null;
        }
    }

    private void onFirstJoin() {
        wireup.after(Duration.ofMillis(100), monitor::watchForStall);
    }

    private void fail(int status, Problem problem) {
        services.head.accept(new Report.Failed(job, status, problem));
        terminate(false);
    }

    private void onSpawned(Rank rank, @Nullable Child child) {
        spawning--;
        rank.closeChildEnds();
        if (child == null) {
            forget(rank);
            return;
        }
        rank.started(child.pid());
        monitor.onStarted(rank.rank(), child.pid());
        services.head.accept(new Report.Started(job, rank.rank(), child.pid()));
        child.onExit(services.loop, exit -> {
            rank.drainSockets();
            services.loop.execute(() -> onExited(rank, exit));
        });
        if (terminating) {
            rank.signal(killing ? Signals.KILL : Signals.TERM);
        }
        start();
    }

    private void onExited(Rank rank, Child.Exit exit) {
        if (!ranks.contains(rank)) {
            return;
        }
        monitor.onExited(rank.rank());
        if (!terminating
                && recovery.covers(exit.code(), exit.signal())
                && restarts.getOrDefault(rank.rank(), 0) < recovery.maxRestarts()
                && !Recovery.isWiredUp(
                        wireup.progressOf(rank.rank()), launch.map().size())) {
            toRestart.put(rank, exit);
        } else {
            wireup.reportExit(rank.rank(), exit);
        }
        if (!ProcessGroups.signal(rank.pid(), 0)) {
            forget(rank);
            return;
        }
        services.leftovers.whenEmpty(rank.pid(), () -> forget(rank));
        after(grace, () -> kill(List.of(rank)));
    }

    /** @param number a rank, or {@link JobSpec#ALL_RANKS} */
    void signal(int number, int signal) {
        for (Rank rank : ranks) {
            if (number == JobSpec.ALL_RANKS || number == rank.rank()) {
                rank.signal(signal);
            }
        }
    }

    void terminate(boolean withoutGrace) {
        if (withoutGrace) {
            terminating = true;
            killAll();
        } else if (!terminating) {
            terminating = true;
            signal(JobSpec.ALL_RANKS, Signals.TERM);
            // A stopped process does not act on SIGTERM.
            signal(JobSpec.ALL_RANKS, Signals.CONT);
            after(grace, this::killAll);
        }
        finishIfDone();
    }

    /** Ends the job without the head's help. */
    void abandon() {
        released = true;
        output.discard();
        terminate(true);
    }

    private void killAll() {
        killing = true;
        kill(List.copyOf(ranks));
    }

    private void kill(List<Rank> doomed) {
        for (Rank rank : doomed) {
            if (ranks.contains(rank)) {
                rank.signal(Signals.KILL);
            }
        }
        after(UNKILLABLE_AFTER, () -> {
            for (Rank rank : doomed) {
                if (ranks.contains(rank)) {
                    launch.settings()
                            .warn("rank " + rank.rank() + " (process group " + rank.pid() + " on "
                                    + ThisProcess.hostName()
                                    + ") outlasts SIGKILL; it may be stuck on a file system or a device");
                    forget(rank);
                }
            }
        });
    }

    private void after(Duration delay, Runnable task) {
        if (!cleaningUp) {
            timers.add(services.loop.after(delay, task));
        }
    }

    private void forget(Rank rank) {
        ranks.remove(rank);
        if (rank.pid() != 0) {
            services.leftovers.forget(rank.pid());
            services.watchdog.release(rank.pid());
        }
        Child.Exit failure = toRestart.remove(rank);
        if (failure != null && terminating) {
            wireup.reportExit(rank.rank(), failure);
        } else if (failure != null) {
            restarts.merge(rank.rank(), 1, Integer::sum);
            services.head.accept(new Report.Restarting(job, rank.rank(), failure.code(), failure.signal()));
            start(rank.rank());
        }
        rank.disconnect();
        input.confirm();
        start();
        finishIfDone();
    }

    void input(byte[] bytes) {
        input.accept(bytes);
    }

    void outputTaken(int cost) {
        output.taken(cost);
    }

    CompletableFuture<Void> finished() {
        return finished;
    }

    private void finishIfDone() {
        boolean moreToStart = !terminating && nextToStart < localRanks.length;
        if (cleaningUp || preparing || moreToStart || !ranks.isEmpty() || !output.hasEnded()) {
            return;
        }
        if (!drained) {
            drained = true;
            services.head.accept(new Report.Drained(job));
        }
        if (released) {
            cleanUp();
        }
    }

    void release() {
        released = true;
        finishIfDone();
    }

    private void cleanUp() {
        cleaningUp = true;
        for (EventLoop.Timer timer : timers) {
            timer.cancel();
        }
        wireup.close();
        services.chores.execute(() -> {
            wireup.release();
            services.directories.remove(job);
            services.descriptors.release(reservedDescriptors);
            services.loop.execute(() -> {
                onFinished.run();
                services.head.accept(new Report.Finished(job));
                finished.complete(null);
            });
        });
    }
}
