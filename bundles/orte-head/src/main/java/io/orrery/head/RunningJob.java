package io.orrery.head;

import static java.util.Objects.requireNonNull;

import io.orrery.api.Job;
import io.orrery.api.JobEvent;
import io.orrery.api.JobResult;
import io.orrery.api.JobSpec;
import io.orrery.api.Output;
import io.orrery.base.Problem;
import io.orrery.base.ProblemException;
import io.orrery.daemon.ExitStatus;
import io.orrery.daemon.Launch;
import io.orrery.daemon.Order;
import io.orrery.daemon.Report;
import io.orrery.head.output.OutputPump;
import io.orrery.linux.EventLoop;
import io.orrery.linux.Signals;
import io.orrery.mca.Variable;
import io.orrery.placement.Cluster;
import io.orrery.placement.Placement;
import io.orrery.placement.Placer;
import io.orrery.placement.Request;
import io.orrery.placement.Usage;
import io.orrery.support.Reasons;
import io.orrery.support.Secrets;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * One job at the head: queued, prepared on its nodes, running, then flushed. The methods of {@link Job} are safe from
 * any thread; the rest belongs to the event loop.
 */
final class RunningJob implements Job {
    static final Variable<Boolean> LINE_BUFFERED = Variable.flag(
                    "iof_base_line_buffered",
                    "Give each rank a terminal as its standard output, so that C programs flush each line")
            .atLevel(3);

    /** What a job needs of its virtual machine. */
    interface Machine {
        EventLoop loop();

        Executor callers();

        Daemons daemons();

        /** @param held empty for a job that never left the queue */
        void onRanksGone(RunningJob job, Optional<Placement> held);

        /** Runs the announcement off the loop, once there is nothing more to clean up. */
        void onEnded(RunningJob job, Runnable announce);
    }

    private final int id;
    private final String name;
    private final JobSpec spec;
    private final JobSettings job;
    private final JobEvents events;
    private final Machine machine;
    private final OutputPump output;
    private final @Nullable InputPump input;
    private final CompletableFuture<Void> ended = new CompletableFuture<>();
    private final CompletableFuture<JobResult> result = new CompletableFuture<>();
    private @Nullable Placement alone;

    /** Null while the job is queued. */
    private @Nullable JobNodes nodes;

    private Endings.@Nullable Verdict verdict;
    private EventLoop.@Nullable Timer timeLimit;
    private int startedRanks;
    private boolean cancelled;
    private boolean flushing;

    /** @throws ProblemException if the job asks for something invalid */
    RunningJob(int id, String machineName, JobSpec spec, JobSettings job, JobEvents events, Machine machine) {
        this.id = id;
        this.name = machineName + "-" + id;
        this.spec = spec;
        this.job = job;
        this.events = events;
        this.machine = machine;
        output = new OutputPump(
                id, spec.output(), job.settings(), machine.loop(), machine.callers(), this::onOutputFailure);
        input = spec.input().isEmpty()
                ? null
                : new InputPump(
                        spec.input().get(), bytes -> machine.loop().execute(() -> sendInput(bytes)), events::warn);
    }

    @Override
    public int id() {
        return id;
    }

    @Override
    public CompletableFuture<JobResult> result() {
        return result.copy();
    }

    @Override
    public void signal(int signal) {
        machine.loop().execute(() -> broadcast(new Order.Signal(id, signal)));
    }

    @Override
    public void cancel(int signal) {
        machine.loop().execute(() -> {
            if (cancelled) {
                broadcast(new Order.Terminate(id, true));
                output.abandon();
            } else {
                cancelled = true;
                stop(
                        ExitStatus.ofSignal(signal),
                        new Problem("the job was interrupted by " + Signals.describe(signal), "", ""));
            }
        });
    }

    Request request() {
        return job.request();
    }

    /**
     * Returns what the job would get on an idle machine.
     *
     * @throws ProblemException if it does not fit there, and so never will
     */
    Placement placementAlone(Cluster cluster) {
        if (alone == null) {
            alone = Placer.place(job.request(), cluster, new Usage());
        }
        if (spec.inputRank() >= alone.size()) {
            throw new ProblemException(
                    "cannot send the input to rank " + spec.inputRank(),
                    "the job's last rank is " + (alone.size() - 1),
                    "give --stdin one of its ranks, all or none");
        }
        return alone;
    }

    /** Completes on the loop, and so before any of the user's code has run. */
    CompletableFuture<Void> ended() {
        return ended;
    }

    void startClock() {
        if (spec.timeout().isPresent() && timeLimit == null) {
            timeLimit = machine.loop().after(spec.timeout().get(), this::onTimeout);
        }
    }

    void refuse(Problem problem) {
        fail(new Endings.Verdict(ExitStatus.FAILED, Optional.of(problem)));
    }

    void launch(Placement placement) {
        startClock();
        PlacementReports.warnOfStarvedThreads(placement, job);
        nodes = new JobNodes(id, placement, machine.daemons(), job.settings());
        boolean terminal = job.settings().get(LINE_BUFFERED)
                || (spec.output() instanceof Output.Merged merged && merged.terminal());
        nodes.broadcast(new Order.Prepare(
                id,
                new Launch(
                        name,
                        Secrets.hex(16),
                        nodes.map,
                        nodes.daemons(),
                        -1,
                        placement::cpusOf,
                        job.commandsWith(machine.daemons().rankVariables()),
                        job.settings(),
                        input == null ? Launch.NO_INPUT : spec.inputRank(),
                        terminal)));
    }

    void onReport(int daemon, Report report) {
        JobNodes launched = requireNonNull(nodes);
        Endings endings = launched.endings;
        int node = launched.nodeOf(daemon);
        if (node < 0) {
            return;
        }
        if (report instanceof Report.Wrote wrote) {
            output.write(wrote, () -> launched.send(node, new Order.OutputTaken(id, wrote.cost())));
        } else if (report instanceof Report.Prepared) {
            onPrepared(launched, node);
        } else if (report instanceof Report.Started started) {
            onStarted(launched, started);
        } else if (report instanceof Report.Exited exited) {
            endings.onExited(exited).ifPresent(this::fail);
            events.publish(new JobEvent.RankEnded(endings.endingOf(exited.rank())));
        } else if (report instanceof Report.Waiting waiting) {
            endings.onWaiting(node, waiting.forPeers()).ifPresent(this::fail);
        } else if (report instanceof Report.StuckInFence stuck) {
            endings.onStuck(stuck.fence()).ifPresent(this::fail);
        } else if (report instanceof Report.Aborted aborted) {
            endings.onAborted(aborted).ifPresent(this::fail);
        } else if (report instanceof Report.Failed failed) {
            fail(new Endings.Verdict(failed.status(), Optional.of(failed.problem())));
        } else if (report instanceof Report.Warned warned) {
            job.settings().warn(warned.message());
        } else if (report instanceof Report.InputTaken taken) {
            requireNonNull(input).taken(node, taken.count());
        } else {
            onWindingDown(launched, node, report);
        }
    }

    private void onPrepared(JobNodes launched, int node) {
        if (launched.onPrepared(node) && verdict == null) {
            output.open(
                    launched.map.size(),
                    () -> PlacementReports.map(launched.placement, id, job.settings()),
                    () -> PlacementReports.bindings(launched.placement, job.settings()),
                    () -> {
                        if (verdict == null) {
                            launched.broadcast(new Order.Start(id));
                        }
                    });
        }
    }

    private void onStarted(JobNodes launched, Report.Started started) {
        events.publish(launched.endings.onStarted(started.rank(), started.pid()));
        if (++startedRanks == launched.map.size() && input != null) {
            input.start(launched.runningWith(spec.inputRank()));
        }
    }

    /** A node takes no more input, has no more ranks, or has nothing of the job at all. */
    private void onWindingDown(JobNodes launched, int node, Report report) {
        if (input != null) {
            input.closed(node);
        }
        if (report instanceof Report.Drained) {
            launched.onDrained(node);
        } else if (report instanceof Report.Finished && launched.onFinished(node)) {
            flush();
        }
    }

    void onDaemonLost(int daemon, Problem problem) {
        if (nodes != null && nodes.nodeOf(daemon) >= 0) {
            refuse(problem);
            onReport(daemon, new Report.Finished(id));
        }
    }

    private void sendInput(byte[] bytes) {
        JobNodes launched = requireNonNull(nodes);
        for (int node : launched.runningWith(spec.inputRank())) {
            launched.send(node, new Order.Input(id, ByteBuffer.wrap(bytes)));
        }
    }

    private void onTimeout() {
        String seconds = BigDecimal.valueOf(spec.timeout().orElseThrow().toMillis(), 3)
                .stripTrailingZeros()
                .toPlainString();
        String running = nodes == null ? "" : nodes.endings.stillRunning();
        stop(
                ExitStatus.TIMED_OUT,
                new Problem(
                        "the job passed its time limit of " + seconds + " s",
                        nodes == null
                                ? "its daemons were still starting"
                                : running.isEmpty() ? "" : "still running: rank " + running,
                        "raise --timeout if it needs longer"));
    }

    private void onOutputFailure(Throwable error) {
        if (error instanceof ClosedChannelException) {
            // As for any program in a pipeline whose reader has left, there is nothing to say.
            fail(new Endings.Verdict(ExitStatus.OUTPUT_CLOSED, Optional.empty()));
        } else {
            refuse(
                    error instanceof ProblemException known
                            ? known.problem()
                            : new Problem("cannot write the job's output", Reasons.of(error), ""));
        }
    }

    void onBug(Problem problem) {
        stop(ExitStatus.FAILED, problem);
        // The nodes may never report again. Closing the machine ends what they have left.
        machine.loop().after(Duration.ofSeconds(5), this::flush);
    }

    /** Ends the job from outside, so that not even a stalled reader of its output can keep it. */
    private void stop(int status, Problem problem) {
        fail(new Endings.Verdict(status, Optional.of(problem)));
        output.abandonIfStalled();
    }

    private void fail(Endings.Verdict cause) {
        if (verdict == null) {
            verdict = cause;
            broadcast(new Order.Terminate(id, false));
            if (nodes == null) {
                flush();
            }
        }
    }

    private void broadcast(Order order) {
        if (nodes != null) {
            nodes.broadcast(order);
        }
    }

    private void flush() {
        if (!flushing) {
            flushing = true;
            machine.onRanksGone(this, nodes == null ? Optional.empty() : Optional.of(nodes.placement));
            output.finish(this::end);
        }
    }

    private void end() {
        if (timeLimit != null) {
            timeLimit.cancel();
        }
        List<JobResult.RankEnding> ranks = nodes == null ? List.of() : nodes.endings.all();
        var outcome = verdict == null
                ? new JobResult(0, Optional.empty(), ranks)
                : new JobResult(verdict.status(), verdict.problem(), ranks);
        machine.onEnded(this, () -> {
            result.complete(outcome);
            events.publish(new JobEvent.Ended(outcome));
        });
        if (input != null) {
            machine.callers().execute(input::close);
        }
        ended.complete(null);
    }
}
