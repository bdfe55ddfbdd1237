package io.orrery.head.job;

import static java.util.Objects.requireNonNull;

import io.orrery.api.Inspection;
import io.orrery.api.JobEvent;
import io.orrery.api.JobSpec;
import io.orrery.base.Problem;
import io.orrery.base.ProblemException;
import io.orrery.head.JobNodes;
import io.orrery.head.dvm.Dispatcher;
import io.orrery.head.dvm.JobRunner;
import io.orrery.head.events.Timeline;
import io.orrery.head.input.InputPump;
import io.orrery.head.queue.Slots;
import io.orrery.head.reports.NodeReports;
import io.orrery.head.reports.PlacementReports;
import io.orrery.head.settings.JobSettings;
import io.orrery.linux.loop.EventLoop;
import io.orrery.linux.process.Limits;
import io.orrery.mca.ValueType;
import io.orrery.mca.Variable;
import io.orrery.protocol.ExitStatus;
import io.orrery.protocol.Launch;
import io.orrery.protocol.Order;
import io.orrery.protocol.Report;
import io.orrery.support.NodeList;
import io.orrery.support.Problems;
import io.orrery.wireup.Universe;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Ranks that were launched together: a job's own, or some that it has spawned. It follows them from their nodes' first
 * check to their last clean-up. Confined to the event loop.
 */
public final class World {
    public static final Variable<Integer> STARTUP_SECONDS = Variable.of(
            "orte_startup_timeout",
            ValueType.INT,
            0,
            "If above 0, the job fails unless its ranks run so many seconds after the nodes were told to start it");

    public final Roster.Group group;
    public final Universe.OtherJob identity;
    public final JobSettings job;
    final Slots.Grant grant;
    public final JobNodes nodes;
    public final Endings endings;
    public final JobRunner owner;
    /** Completes when all ranks have started. It fails if the launch is called off before any has. */
    public final CompletableFuture<Void> running = new CompletableFuture<>();

    private final Dispatcher machine;
    private final Timeline timeline;
    private final Inspector inspector;
    private final int[] startedOnNode;
    /** How many ranks can run at one time. */
    private final int firstWave;

    private EventLoop.@Nullable Timer startupLimit;
    private @Nullable InputPump input;
    private int inputRank = Launch.NO_INPUT;
    private int started;
    private boolean startOrdered;
    private boolean terminated;

    public World(int id, JobRunner owner, JobSettings job, Slots.Grant grant, boolean mustJoin, Timeline timeline) {
        this.owner = owner;
        this.job = job;
        this.grant = grant;
        this.timeline = timeline;
        machine = owner.machine;
        nodes = new JobNodes(id, grant.placement(), machine.daemons);
        group = owner.roster.add(id, nodes.map);
        identity = new Universe.OtherJob(machine.uniqueName + "-" + id, machine.secrets.nextHex(16), nodes.map);
        endings = new Endings(group, Endings.Rules.of(job.settings(), mustJoin));
        inspector = new Inspector(machine.loop, nodes, endings);
        startedOnNode = new int[nodes.daemons().size()];
        int wave = 0;
        for (int node = 0; node < startedOnNode.length; node++) {
            wave += Math.min(grant.atOnce().get(node), nodes.map.localSize(node));
        }
        firstWave = wave;
    }

    public int id() {
        return group.job();
    }

    /** Feeds a stream to a rank, once that runs. */
    public InputPump takeInput(InputStream stream, int rank) {
        inputRank = rank;
        input = new InputPump(
                stream,
                bytes -> machine.loop.execute(() -> {
                    for (int node : nodes.runningWith(rank)) {
                        nodes.send(node, new Order.Input(id(), ByteBuffer.wrap(bytes)));
                    }
                }),
                owner.events::warn);
        return input;
    }

    public void prepare(Limits limits, boolean terminal, Optional<Universe.Parent> parent) {
        machine.intercom.add(this);
        machine.trace(id(), "is placed");
        timeline.addNodes(nodes.map.nodes());
        int seconds = job.settings().get(STARTUP_SECONDS);
        if (seconds > 0) {
            startupLimit = machine.loop.after(Duration.ofSeconds(seconds), () -> onStartupOverdue(seconds));
        }
        var seats = new Launch.Seats(
                nodes.map, nodes.daemons(), grant.atOnce(), grant.placement()::cpusOf, grant.portBlock());
        var launch = new Launch(
                identity.name(),
                identity.secret(),
                seats,
                -1,
                job.commandsWith(machine.daemons.rankVariables()),
                job.settings(),
                limits,
                inputRank,
                terminal,
                parent);
        nodes.broadcast(new Order.Prepare(id(), () -> launch));
    }

    private void onStartupOverdue(int seconds) {
        List<String> late = (startOrdered
                        ? IntStream.range(0, startedOnNode.length)
                                .filter(node -> startedOnNode[node] < nodes.map.localSize(node))
                        : nodes.unprepared())
                .mapToObj(nodes.map.nodes()::get)
                .toList();
        fail(Endings.Verdict.of(
                ExitStatus.FAILED,
                new Problem(
                        "the job did not start within " + seconds + " s",
                        started + " of " + nodes.map.size() + " ranks run"
                                + (late.isEmpty() ? "" : "; it waits for " + NodeList.abridge(late)),
                        "check those nodes and their file systems, or raise " + STARTUP_SECONDS)));
    }

    public void onReport(int daemon, Report report) {
        int node = nodes.nodeOf(daemon);
        if (node < 0) {
            return;
        }
        if (report instanceof Report.Wrote wrote) {
            owner.output.write(
                    group.firstRank() + wrote.rank(),
                    wrote.channel(),
                    wrote.bytes().array(),
                    () -> nodes.send(node, new Order.OutputTaken(id(), wrote.cost())));
        } else if (report instanceof Report.Prepared) {
            onPrepared(node);
        } else if (report instanceof Report.Started start) {
            onStarted(node, start);
        } else if (report instanceof Report.Asked asked) {
            machine.intercom.onQuestion(this, node, asked);
        } else if (report instanceof Report.Inspected answer) {
            inspector.onAnswer(node, answer);
        } else if (report instanceof Report.Warned warned) {
            owner.notices.onNodeWarning(nodes.map.nodes().get(node), warned.message());
        } else if (report instanceof Report.Logged logged) {
            Problems.log(logged.text());
        } else if (report instanceof Report.Stalled) {
            owner.onStalled();
        } else if (report instanceof Report.Restarting restart) {
            owner.events.publish(endings.onRestarting(restart));
            owner.events.warn(endings.describe(restart));
        } else if (report instanceof Report.InputTaken taken) {
            requireNonNull(input).taken(node, taken.count());
        } else if (report instanceof Report.InputClosed
                || report instanceof Report.Drained
                || report instanceof Report.Finished) {
            onWindingDown(node, report);
        } else {
            judge(node, report).ifPresent(this::fail);
        }
    }

    private Optional<Endings.Verdict> judge(int node, Report report) {
        if (report instanceof Report.Exited exited) {
            Optional<Endings.Verdict> verdict = endings.onExited(exited);
            owner.events.publish(new JobEvent.RankEnded(endings.endingOf(exited.rank())));
            return verdict;
        }
        if (report instanceof Report.Waiting waiting) {
            return firstWave == nodes.map.size()
                    ? endings.onWaiting(node, waiting.forPeers())
                    : Optional.of(Endings.Verdict.of(
                            ExitStatus.FAILED,
                            new Problem(
                                    "a staged job cannot wire up",
                                    "a rank waits for all " + nodes.map.size() + ", and only " + firstWave
                                            + " can run at one time",
                                    "use --oversubscribe for an MPI program, and not --staged")));
        }
        if (report instanceof Report.StuckInFence stuck) {
            return endings.onStuck(stuck.fence());
        }
        return report instanceof Report.Failed failed
                ? Optional.of(Endings.Verdict.of(failed.status(), failed.problem()))
                : endings.onAborted((Report.Aborted) report);
    }

    private void onPrepared(int node) {
        timeline.mark("prepare", node);
        if (nodes.onPrepared(node) && !terminated) {
            timeline.mark("prepare");
            machine.trace(id(), "is prepared on all its nodes");
            PlacementReports.print(grant.placement(), id(), job.settings(), owner.output);
            owner.output.open(group, () -> {
                startOrdered = !terminated;
                if (startOrdered) {
                    nodes.broadcast(new Order.Start(id()));
                }
            });
        }
    }

    private void onStarted(int node, Report.Started start) {
        boolean again = endings.pidOf(start.rank()) != 0;
        owner.events.publish(endings.onStarted(start.rank(), start.pid()));
        if (again) {
            return;
        }
        if (++startedOnNode[node] == nodes.map.localSize(node)) {
            timeline.mark("start ranks", node);
        }
        boolean last = ++started == nodes.map.size();
        if (started == firstWave && startupLimit != null) {
            startupLimit.cancel();
        }
        if (input != null && (inputRank == JobSpec.ALL_RANKS ? last : inputRank == start.rank())) {
            input.start(nodes.runningWith(inputRank), machine.loop);
        }
        if (last) {
            timeline.mark("start ranks");
            machine.trace(id(), "is running");
            NodeReports.printProcesses(this);
            running.complete(null);
        }
    }

    /** A node takes no more input, has no more ranks, or has nothing of the job at all. */
    private void onWindingDown(int node, Report report) {
        if (input != null) {
            input.closed(node);
        }
        if (report instanceof Report.Drained) {
            timeline.mark("run", node);
            nodes.onDrained(node);
            if (nodes.isDrained()) {
                timeline.mark("run");
            }
        } else if (report instanceof Report.Finished) {
            timeline.mark("clean up", node);
            inspector.onNodeDone(node);
            if (nodes.onFinished(node)) {
                onFinished();
            }
        }
    }

    private void onFinished() {
        timeline.mark("clean up");
        machine.trace(id(), "has ended on all its nodes");
        if (startupLimit != null) {
            startupLimit.cancel();
        }
        machine.intercom.remove(this);
        machine.release(grant);
        owner.onFinished(this);
    }

    /** A spawn that fails before any rank has started is its caller's to handle. */
    private void fail(Endings.Verdict verdict) {
        if (group.index() == 0 || startOrdered) {
            owner.fail(verdict);
        } else if (!terminated) {
            terminate(false);
            running.completeExceptionally(new ProblemException(verdict.problem().orElseThrow()));
        }
    }

    public void terminate(boolean atOnce) {
        terminated = true;
        nodes.broadcast(new Order.Terminate(id(), atOnce));
    }

    public void onDaemonLost(int daemon, Problem problem) {
        if (nodes.nodeOf(daemon) >= 0) {
            fail(Endings.Verdict.of(ExitStatus.FAILED, problem));
            onReport(daemon, new Report.Finished(id()));
        }
    }

    /** @param rank numbered on from the ranks that the job had before these; or {@link JobSpec#ALL_RANKS} */
    public void signal(int rank, int signal) {
        if (rank == JobSpec.ALL_RANKS || group.ownRank(rank) >= 0) {
            nodes.broadcast(new Order.Signal(id(), rank == JobSpec.ALL_RANKS ? rank : group.ownRank(rank), signal));
        }
    }

    CompletableFuture<Inspection> inspect() {
        return inspector.inspect(id());
    }
}
