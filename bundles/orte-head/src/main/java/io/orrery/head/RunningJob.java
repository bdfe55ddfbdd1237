package io.orrery.head;

import io.orrery.topo.CpuSet;
import io.orrery.placement.Placement;
import io.orrery.placement.Request;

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
import io.orrery.mca.Settings;
import io.orrery.mca.Variable;
import io.orrery.support.Reasons;
import io.orrery.support.Secrets;
import io.orrery.wireup.JobMap;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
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

        /** The node is an index into the job's map. */
        void send(int node, Order order);

        void onRanksGone(RunningJob job);

        /** Runs the announcement off the loop, once there is nothing more to clean up. */
        void onEnded(RunningJob job, Runnable announce);
    }

    private final int id;
    private final String name;
    private final JobSpec spec;
    private final JobSettings settings;
    
    private final JobEvents events;
    private final Machine machine;
    
    private final OutputPump output;
    private final @Nullable InputPump input;
    private final BitSet activeNodes = new BitSet();
    private final CompletableFuture<Void> ended = new CompletableFuture<>();
    private final CompletableFuture<JobResult> result = new CompletableFuture<>();
    /** Until the job is launched, these are what it would get on an idle machine. */
    private Placement placement;

    private JobMap map;
    private Endings endings;
    private Endings.@Nullable Verdict verdict;
    private EventLoop.@Nullable Timer timeLimit;
    private int preparedNodes;
    private int startedRanks;
    private boolean cancelled;
    private boolean flushing;

    /** @throws ProblemException if the job asks for something invalid */
    RunningJob(
            int id,
            String machineName,
            JobSpec spec,
            JobSettings settings,
            Placement placement, JobEvents events, Machine machine) {
        this.placement = placement;
        map = placement.toJobMap();
        if (spec.inputRank() >= map.size()) {
            throw new ProblemException(
                    "cannot send the input to rank " + spec.inputRank(),
                    "the job's last rank is " + (map.size() - 1),
                    "give --stdin one of its ranks, all or none");
        }
        this.id = id;
        this.name = machineName + "-" + id;
        this.spec = spec;
        this.settings = settings;
        
        this.events = events;
        this.machine = machine;
        endings = new Endings(map, settings().get(Endings.ALLOW_EXIT_WITHOUT_SYNC));
        output =
                new OutputPump(id, spec.output(), settings(), machine.loop(), machine.callers(), this::onOutputFailure);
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
        machine.loop().execute(() -> sendToAll(new Order.Signal(id, signal)));
    }

    @Override
    public void cancel(int signal) {
        machine.loop().execute(() -> {
            if (cancelled) {
                sendToAll(new Order.Terminate(id, true));
                output.abandon();
            } else {
                cancelled = true;
                stop(
                        ExitStatus.ofSignal(signal),
                        new Problem("the job was interrupted by " + Signals.describe(signal), "", ""));
            }
        });
    }

    Placement placement() {
        return placement;
    }

    Request request() {
        return settings.request();
    }

    Settings settings() {
        return settings.settings();
    }

    /** Completes on the loop, and so before any of the user's code has run. */
    CompletableFuture<Void> ended() {
        return ended;
    }

    void launch(Placement granted) {
        placement = granted;
        map = granted.toJobMap();
        endings = new Endings(map, settings().get(Endings.ALLOW_EXIT_WITHOUT_SYNC));
        PlacementReports.warnOfStarvedThreads(granted, settings);
        if (spec.timeout().isPresent()) {
            timeLimit = machine.loop().after(spec.timeout().get(), this::onTimeout);
        }
        boolean terminal =
                settings().get(LINE_BUFFERED) || (spec.output() instanceof Output.Merged merged && merged.terminal());
        int inputRank = input == null ? Launch.NO_INPUT : spec.inputRank();
        String secret = Secrets.hex(16);
        activeNodes.set(0, map.nodes().size());
        for (int node = 0; node < map.nodes().size(); node++) {
            var bindings = new ArrayList<CpuSet>();
            for (int rank : map.ranksOn(node)) {
                bindings.add(granted.cpusOf(rank));
            }
            machine.send(node, new Order.Prepare(id, new Launch(name, secret, map, node, bindings, settings.commands(), settings(), inputRank, terminal)));
        }
    }

    void onReport(int node, Report report) {
        if (report instanceof Report.Wrote wrote) {
            output.write(wrote, () -> machine.send(node, new Order.OutputTaken(id, wrote.cost())));
        } else if (report instanceof Report.Prepared) {
            onPrepared();
        } else if (report instanceof Report.Started started) {
            onStarted(started);
        } else if (report instanceof Report.Exited exited) {
            endings.onExited(exited).ifPresent(this::fail);
            events.publish(new JobEvent.RankEnded(endings.endingOf(exited.rank())));
        } else if (report instanceof Report.Waiting waiting) {
            endings.onWaiting(node, waiting.forPeers()).ifPresent(this::fail);
        } else if (report instanceof Report.Aborted aborted) {
            endings.onAborted(aborted).ifPresent(this::fail);
        } else if (report instanceof Report.Failed failed) {
            fail(new Endings.Verdict(failed.status(), Optional.of(failed.problem())));
        } else if (report instanceof Report.InputTaken taken) {
            requireNonNull(input).taken(node, taken.count());
        } else if (report instanceof Report.InputClosed) {
            requireNonNull(input).closed(node);
        } else {
            onFinished(node);
        }
    }

    private void onPrepared() {
        if (++preparedNodes == map.nodes().size() && verdict == null) {
            output.open(map.size(), () -> PlacementReports.map(placement, id, settings()), () -> PlacementReports.bindings(placement, settings()), () -> {
                if (verdict == null) {
                    sendToAll(new Order.Start(id));
                }
            });
        }
    }

    private void onStarted(Report.Started started) {
        events.publish(endings.onStarted(started.rank(), started.pid()));
        if (++startedRanks == map.size() && input != null) {
            input.start(inputNodes());
        }
    }

    private List<Integer> inputNodes() {
        var nodes = new ArrayList<Integer>();
        for (int node = activeNodes.nextSetBit(0); node >= 0; node = activeNodes.nextSetBit(node + 1)) {
            if (spec.inputRank() == JobSpec.ALL_RANKS || map.nodeOf(spec.inputRank()) == node) {
                nodes.add(node);
            }
        }
        return nodes;
    }

    private void sendInput(byte[] bytes) {
        for (int node : inputNodes()) {
            machine.send(node, new Order.Input(id, ByteBuffer.wrap(bytes)));
        }
    }

    private void onTimeout() {
        String seconds = BigDecimal.valueOf(spec.timeout().orElseThrow().toMillis(), 3)
                .stripTrailingZeros()
                .toPlainString();
        String running = endings.stillRunning();
        stop(
                ExitStatus.TIMED_OUT,
                new Problem(
                        "the job passed its time limit of " + seconds + " s",
                        running.isEmpty() ? "" : "still running: rank " + running,
                        "raise --timeout if it needs longer"));
    }

    private void onOutputFailure(Throwable error) {
        if (error instanceof ClosedChannelException) {
            // As for any program in a pipeline whose reader has left, there is nothing to say.
            fail(new Endings.Verdict(ExitStatus.OUTPUT_CLOSED, Optional.empty()));
        } else {
            fail(new Endings.Verdict(
                    ExitStatus.FAILED,
                    Optional.of(
                            error instanceof ProblemException known
                                    ? known.problem()
                                    : new Problem("cannot write the job's output", Reasons.of(error), ""))));
        }
    }

    void onBug(Problem problem) {
        stop(ExitStatus.FAILED, problem);
        // The nodes may never report again. Closing the machine ends what they have left.
        machine.loop().after(Duration.ofSeconds(5), () -> {
            activeNodes.clear();
            flush();
        });
    }

    /** Ends the job from outside, so that not even a stalled reader of its output can keep it. */
    private void stop(int status, Problem problem) {
        fail(new Endings.Verdict(status, Optional.of(problem)));
        output.abandonIfStalled();
    }

    private void fail(Endings.Verdict cause) {
        if (verdict == null) {
            verdict = cause;
            sendToAll(new Order.Terminate(id, false));
            if (activeNodes.isEmpty()) {
                flush();
            }
        }
    }

    private void sendToAll(Order order) {
        for (int node = activeNodes.nextSetBit(0); node >= 0; node = activeNodes.nextSetBit(node + 1)) {
            machine.send(node, order);
        }
    }

    private void onFinished(int node) {
        activeNodes.clear(node);
        if (input != null) {
            input.closed(node);
        }
        if (activeNodes.isEmpty()) {
            flush();
        }
    }

    private void flush() {
        if (!flushing) {
            flushing = true;
            machine.onRanksGone(this);
            output.finish(this::end);
        }
    }

    private void end() {
        if (timeLimit != null) {
            timeLimit.cancel();
        }
        var outcome = verdict == null
                ? new JobResult(0, Optional.empty(), endings.all())
                : new JobResult(verdict.status(), verdict.problem(), endings.all());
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
