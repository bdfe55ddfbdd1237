package io.orrery.cli.foreground;

import io.orrery.api.Job;
import io.orrery.api.JobEvent;
import io.orrery.api.JobResult;
import io.orrery.api.JobSpec;
import io.orrery.base.Problem;
import io.orrery.base.ProblemException;
import io.orrery.cli.jobline.AcceptanceWatch;
import io.orrery.cli.jobline.JobLine;
import io.orrery.command.Invoker;
import io.orrery.linux.Signals;
import io.orrery.mca.Variable;
import io.orrery.protocol.ExitStatus;
import io.orrery.support.VariableNames;
import io.orrery.support.Workers;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Ties a job to the invoking process: its streams, its signals and its exit status. */
public final class Foreground {
    public static final Variable<Boolean> JOB_CONTROL = Variable.flag(
            VariableNames.ORTE_FORWARD_JOB_CONTROL,
            "When the launcher gets SIGTSTP, stop the ranks too; when it gets SIGCONT, continue them");

    /** How long the command waits to print why its job was stopped. Standard error may be stalled. */
    private static final long LAST_WORDS_SECONDS = 1;

    private final JobLine line;
    private final Invoker invoker;
    private final ProgressDisplay display;
    private final JobMessages messages;
    private final CompletableFuture<Integer> status = new CompletableFuture<>();
    private final List<Integer> earlySignals = new ArrayList<>();
    private @Nullable Job job;
    private boolean warnedOfIgnoredSignal;
    private volatile boolean interrupted;

    public Foreground(JobLine line) {
        this.line = line;
        invoker = line.invocation.invoker();
        display = new ProgressDisplay(line.invocation);
        messages = new JobMessages(line, display);
    }

    /** Starts the job. The exit status comes after the job's last message has been printed. */
    public CompletableFuture<Integer> run(Function<JobSpec, Job> launcher) {
        JobSpec.Builder spec = line.toJob().output(display.output()).listener(this::onEvent);
        if (line.inputRank.isPresent()) {
            spec.input(line.invocation.in(), line.inputRank.getAsInt());
        }
        if (invoker.terminalSize() != 0) {
            spec.parameter(VariableNames.IOF_BASE_TERMINAL_SIZE, Integer.toString(invoker.terminalSize()));
        }
        try (var watch = new AcceptanceWatch(line)) {
            invoker.onSignal(signal -> onSignal(signal, watch));
            var unused = attach(launcher.apply(spec.build())).result().thenAccept(this::onResult);
        } catch (ProblemException e) {
            invoker.onSignal(null);
            messages.printWarnings();
            throw e;
        }
        return status;
    }

    private synchronized Job attach(Job started) {
        job = started;
        for (int signal : earlySignals) {
            pass(signal, started);
        }
        return started;
    }

    /** Never blocks: in a resident DVM, one thread delivers the signals of all clients. */
    private synchronized void onSignal(int signal, AcceptanceWatch watch) {
        if (job != null) {
            pass(signal, job);
            return;
        }
        earlySignals.add(signal);
        if (Signals.isEnding(signal)) {
            watch.interrupt(signal);
        }
    }

    private void pass(int signal, Job target) {
        if (Signals.isEnding(signal) || signal == Signals.KILL) {
            interrupted = true;
            target.cancel(signal);
            if (signal == Signals.KILL) {
                // The second call skips the grace period.
                target.cancel(signal);
            }
            return;
        }
        try {
            target.signal(signal == Signals.TSTP ? Signals.STOP : signal);
        } catch (ProblemException stillWaiting) {
            if (signal != Signals.TSTP && signal != Signals.CONT) {
                warnOfIgnored(signal, stillWaiting.problem());
            }
        }
        if (signal == Signals.TSTP) {
            // The nodes answer only after they have stopped the ranks, and they need this process running for that.
            var unused = target.inspect().thenRun(invoker::suspend);
        }
    }

    private void warnOfIgnored(int signal, Problem reason) {
        if (!warnedOfIgnoredSignal) {
            warnedOfIgnoredSignal = true;
            String warning = "ignored " + Signals.describe(signal) + ": " + reason.summary();
            Workers.daemon("orrery-warning", () -> line.invocation.warn(warning))
                    .start();
        }
    }

    private void onEvent(JobEvent event) {
        if (event instanceof JobEvent.Accepted accepted && accepted.settings().get(JOB_CONTROL)) {
            invoker.catchJobControl();
        }
        messages.accept(event);
        if (event instanceof JobEvent.Ended ended) {
            status.complete(ended.result().status());
        }
    }

    private void onResult(JobResult result) {
        invoker.onSignal(null);
        if (interrupted || result.status() == ExitStatus.TIMED_OUT) {
            var unused = status.completeOnTimeout(result.status(), LAST_WORDS_SECONDS, TimeUnit.SECONDS);
        }
    }
}
