package io.orrery.cli.job;

import io.orrery.api.Job;
import io.orrery.api.JobEvent;
import io.orrery.api.JobResult;
import io.orrery.api.JobSpec;
import io.orrery.base.ProblemException;
import io.orrery.command.Invoker;
import io.orrery.linux.Signals;
import io.orrery.mca.Variable;
import io.orrery.protocol.ExitStatus;
import io.orrery.support.VariableNames;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Ties a job to the invoking process: its streams, its signals and its exit status. */
public final class Foreground {
    static final Variable<Boolean> JOB_CONTROL = Variable.flag(
            VariableNames.ORTE_FORWARD_JOB_CONTROL,
            "When the launcher gets SIGTSTP, stop the ranks too; when it gets SIGCONT, continue them");

    /** How long a job that was told to stop waits to say so, in case standard error is stalled too. */
    private static final long LAST_WORDS_SECONDS = 1;

    private final JobLine line;
    private final Invoker invoker;
    private final ProgressDisplay display;
    private final Commentary commentary;
    private final CompletableFuture<Integer> status = new CompletableFuture<>();
    private final List<Integer> earlySignals = new ArrayList<>();
    private @Nullable Job job;
    private volatile boolean interrupted;

    public Foreground(JobLine line) {
        this.line = line;
        invoker = line.invocation.invoker();
        display = new ProgressDisplay(line.invocation);
        commentary = new Commentary(line, display);
    }

    /** Starts the job. Its exit status comes once all about it has been said. */
    public CompletableFuture<Integer> run(Function<JobSpec, Job> launcher) {
        JobSpec.Builder spec = line.toJob().output(display.output()).listener(this::onEvent);
        if (line.inputRank.isPresent()) {
            spec.input(line.invocation.in(), line.inputRank.getAsInt());
        }
        if (invoker.terminalSize() != 0) {
            spec.parameter(VariableNames.IOF_BASE_TERMINAL_SIZE, Integer.toString(invoker.terminalSize()));
        }
        invoker.onSignal(this::onSignal);
        try {
            var unused = attach(launcher.apply(spec.build())).result().thenAccept(this::onResult);
        } catch (ProblemException e) {
            invoker.onSignal(null);
            commentary.printWarnings();
            throw e;
        }
        return status;
    }

    private synchronized Job attach(Job started) {
        job = started;
        for (int signal : earlySignals) {
            onSignal(signal);
        }
        return started;
    }

    private synchronized void onSignal(int signal) {
        if (job == null) {
            earlySignals.add(signal);
        } else if (Signals.isEnding(signal) || signal == Signals.KILL) {
            interrupted = true;
            job.cancel(signal);
            if (signal == Signals.KILL) {
                job.cancel(signal);
            }
        } else if (signal == Signals.TSTP) {
            job.signal(Signals.STOP);
            // Each node answers after it has obeyed, which it could not once this process is stopped.
            var unused = job.inspect().thenRun(invoker::suspend);
        } else {
            job.signal(signal);
        }
    }

    private void onEvent(JobEvent event) {
        if (event instanceof JobEvent.Accepted accepted && accepted.settings().get(JOB_CONTROL)) {
            invoker.catchJobControl();
        }
        commentary.accept(event);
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
