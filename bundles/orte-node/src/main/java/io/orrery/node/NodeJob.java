package io.orrery.node;

import static java.util.Objects.requireNonNull;

import io.orrery.linux.process.Child;
import io.orrery.mca.ValueType;
import io.orrery.mca.Variable;
import io.orrery.node.job.NodeEffect;
import io.orrery.node.job.NodeJobMachine;
import io.orrery.node.job.NodeJobState;
import io.orrery.node.job.NodeServices;
import io.orrery.node.job.RankRun;
import io.orrery.node.job.SignalRoute;
import io.orrery.node.process.ForeignVariables;
import io.orrery.node.process.JobProcesses;
import io.orrery.node.process.LaunchFailure;
import io.orrery.node.process.RankProcess;
import io.orrery.node.session.JobSession;
import io.orrery.node.session.PreloadedFiles;
import io.orrery.node.wireup.JobPorts;
import io.orrery.node.wireup.JobWireup;
import io.orrery.protocol.ExitStatus;
import io.orrery.protocol.Launch;
import io.orrery.protocol.Order;
import io.orrery.protocol.Preloading;
import io.orrery.protocol.Recovery;
import io.orrery.protocol.Report;
import io.orrery.support.Checkpoints;
import io.orrery.support.JobGuard;
import io.orrery.support.Problems;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One job on this node. It feeds orders and the news of its processes to a {@link NodeJobMachine}, and carries out the
 * machine's effects, all behind the job's guard. Confined to the event loop.
 */
final class NodeJob {
    static final Variable<Double> GRACE_SECONDS = Variable.of(
                    "odls_base_sigkill_timeout",
                    ValueType.DOUBLE,
                    1.0,
                    "Seconds between SIGTERM and SIGKILL, and for what a rank leaves in its process group to finish")
            .atLevel(3);

    /** What the check makes, and the clean-up gives back. */
    private record Parts(JobProcesses processes, JobSession session, JobWireup wireup, JobMonitor monitor) {}

    private final int job;
    private final NodeServices node;
    private final Platform platform;
    private final Runnable onDone;
    private final JobGuard guard;

    /** For the components and the monitor, which stop before the job's clean-up does. */
    private final JobGuard wireupGuard;

    private final NodeJobMachine machine;
    private final JobPorts ports;
    private final Map<RankRun, RankProcess> runs = new HashMap<>();
    private volatile @Nullable Parts parts;
    private volatile @Nullable ForeignVariables foreignVariables;
    private volatile @Nullable PreloadedFiles preloaded;
    private Optional<NodeJobMachine.Share> share = Optional.empty();

    NodeJob(int job, NodeServices node, Platform platform, Runnable onDone) {
        this.job = job;
        this.node = node;
        this.platform = platform;
        this.onDone = onDone;
        guard = new JobGuard(node.loop(), this::onThrown);
        wireupGuard = new JobGuard(node.loop(), thrown -> guard.run(() -> onThrown(thrown)));
        ports = new JobPorts(job, node, guard);
        machine = new NodeJobMachine(job, node.host(), effect -> guard.defer(() -> carryOut(effect)));
    }

    void begin(Supplier<Launch> launch, Swapper.Turn turn) {
        guard.offload(turn, () -> check(launch, turn), () -> machine.onChecked(share));
    }

    /** Runs on a worker, since any step may block for as long as a file system or a component likes. */
    private void check(Supplier<Launch> order, Swapper.Turn turn) {
        Launch launch;
        try (turn) {
            launch = order.get();
            parts = partsFor(launch);
            parts().wireup().select(turn.rankJars());
        }
        Parts made = parts();
        if (Preloading.of(launch.settings()).needsDirectory()) {
            var files = new PreloadedFiles(job, made.session(), node, guard);
            preloaded = files;
            made.processes().findPrograms(Optional.of(files.open()));
        } else {
            made.processes().findPrograms(Optional.empty());
        }
        foreignVariables =
                new ForeignVariables(launch, () -> ports.await("MASTER_PORT", 1).get(0));
        var ranks = new ArrayList<Integer>();
        for (int rank : launch.map().ranksOn(launch.node())) {
            ranks.add(rank);
        }
        int atOnce = Math.min(ranks.size(), launch.seats().atOnce().get(launch.node()));
        made.processes().reserveDescriptors(atOnce, made.wireup().open());
        Duration grace = Duration.ofMillis((long) (1000 * launch.settings().get(GRACE_SECONDS)));
        share = Optional.of(
                new NodeJobMachine.Share(ranks, atOnce, launch.map().size(), grace, Recovery.of(launch.settings())));
    }

    private Parts partsFor(Launch launch) {
        JobProcesses processes = platform.processesOf(job, launch, guard);
        JobSession session = platform.sessionOf(job, guard);
        var wireup = new JobWireup(
                job,
                launch,
                node,
                session,
                ports,
                wireupGuard,
                () -> parts().monitor().watchForStall());
        return new Parts(processes, session, wireup, new JobMonitor(job, launch, node, wireup, processes, wireupGuard));
    }

    private Parts parts() {
        return requireNonNull(parts);
    }

    void obey(Order order) {
        guard.run(() -> {
            if (order instanceof Order.OutputTaken taken) {
                parts().processes().onOutputTaken(taken.count());
            } else if (order instanceof Order.Store piece) {
                requireNonNull(preloaded).store(piece);
            } else if (order instanceof Order.Start) {
                machine.onStart();
            } else if (order instanceof Order.Release) {
                ports.callOff();
                machine.onRelease();
            } else if (order instanceof Order.Terminate terminate) {
                ports.callOff();
                machine.onTerminate(terminate.atOnce());
            } else if (order instanceof Order.Signal signal) {
                machine.onSignal(signal);
            } else if (order instanceof Order.ClaimPorts claim) {
                ports.onClaim(claim);
            } else if (order instanceof Order.UsePorts use) {
                ports.onUse(use);
            } else if (order instanceof Order.Warn warning) {
                onWarning(warning.signal(), SignalRoute.LAUNCHER);
            } else if (order instanceof Order.StartTool tool) {
                guard.offload(node.workers(), () -> parts().processes().startTool(tool.command()), () -> {});
            } else if (order instanceof Order.EndCheckpoint) {
                machine.onEndCheckpoint();
            } else if (parts != null) {
                pass(order, parts());
            }
        });
    }

    void warn(int signal, SignalRoute route) {
        guard.run(() -> onWarning(signal, route));
    }

    private void onWarning(int signal, SignalRoute route) {
        machine.onWarning(signal, route, Duration.ofSeconds(node.settings().get(Checkpoints.SECONDS)));
    }

    void onHeadLost() {
        guard.run(machine::onHeadLost);
    }

    /** These orders change nothing in the job's state. */
    private static void pass(Order order, Parts to) {
        if (order instanceof Order.Input input) {
            to.processes().onInput(input.bytes().array());
        } else if (order instanceof Order.Answered answered) {
            to.wireup().onAnswer(answered.token(), answered.answer());
        } else if (order instanceof Order.Died death) {
            to.wireup().onDied(death);
        } else if (order instanceof Order.Deliver delivery) {
            to.wireup().onMessage(-1, delivery.channel(), delivery.message().array());
        } else if (order instanceof Order.TakeStacks take) {
            to.monitor().takeStacks(take.round());
        } else {
            to.monitor().inspect();
        }
    }

    private void onThrown(Throwable thrown) {
        if (thrown instanceof LaunchFailure failure) {
            machine.onFailure(failure.status, failure.problem);
        } else {
            machine.onFailure(ExitStatus.FAILED, Problems.of(thrown));
        }
    }

    private void carryOut(NodeEffect effect) {
        if (effect instanceof NodeEffect.Tell tell) {
            if (tell.report() instanceof Report.Finished) {
                ports.close();
                onDone.run();
            }
            // The machine knows nothing of components.
            node.head()
                    .accept(
                            tell.report() instanceof Report.Prepared
                                    ? parts().wireup().prepared()
                                    : tell.report());
        } else if (effect instanceof NodeEffect.Spawn spawn) {
            spawn(spawn.run());
        } else if (effect instanceof NodeEffect.ReportExit report) {
            parts().wireup().reportExit(report.rank(), report.exit());
        } else if (effect instanceof NodeEffect.Disconnect disconnect) {
            RankProcess process = runs.remove(disconnect.run());
            if (process == null) {
                machine.onOutputEnded();
            } else {
                process.close(machine::onOutputEnded);
            }
        } else if (effect instanceof NodeEffect.After after) {
            guard.after(after.delay(), after.event());
        } else if (effect instanceof NodeEffect.Signal signal) {
            ifConnected(signal.run(), process -> process.signal(signal.signal()));
        } else if (effect instanceof NodeEffect.AbortSpawn abort) {
            ifConnected(abort.run(), RankProcess::abortStart);
        } else if (effect instanceof NodeEffect.DiscardOutput) {
            parts().processes().discardOutput();
        } else {
            cleanUp();
        }
    }

    private void ifConnected(RankRun run, Consumer<RankProcess> action) {
        Optional.ofNullable(runs.get(run)).ifPresent(action);
    }

    private void spawn(RankRun run) {
        if (machine.state() != NodeJobState.RUNNING || !guard.run(() -> start(run))) {
            machine.onSpawned(run, 0);
        }
    }

    private void start(RankRun run) {
        Parts to = parts();
        RankProcess process = to.processes().newRun(run.rank(), run.restarts());
        runs.put(run, process);
        Map<String, String> environment = process.open();
        requireNonNull(foreignVariables).addTo(environment, run.rank());
        if (!to.wireup().prepare(run.rank(), process, environment)) {
            machine.onSpawned(run, 0);
            return;
        }
        process.start(
                pid -> {
                    machine.onSpawned(run, pid);
                    if (pid != 0) {
                        to.monitor().onStarted(run.rank(), pid);
                    }
                },
                exit -> onExited(run, process, exit));
    }

    private void onExited(RankRun run, RankProcess process, Child.Exit exit) {
        if (!runs.containsKey(run)) {
            return;
        }
        parts().monitor().onExited(run.rank());
        machine.onExited(run, exit, parts().wireup().progressOf(run.rank()));
        if (process.isGroupEmpty(() -> machine.onGroupEmpty(run))) {
            machine.onGroupEmpty(run);
        } else {
            machine.onGroupLingers(run);
        }
    }

    /** Each step runs although the one before it has thrown. */
    private void cleanUp() {
        Parts held = parts;
        if (held == null) {
            onCleanedUp();
            return;
        }
        guard.run(held.wireup()::close);
        guard.run(held.processes()::release);
        guard.offload(
                node.workers(),
                () -> {
                    try {
                        held.wireup().release();
                    } finally {
                        Optional.ofNullable(preloaded).ifPresent(PreloadedFiles::close);
                        held.session().removeDirectories();
                    }
                },
                this::onCleanedUp);
    }

    private void onCleanedUp() {
        machine.onCleanedUp();
        guard.defer(guard::close);
    }
}
