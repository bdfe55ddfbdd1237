package io.orrery.cli.foreground;

import static java.util.Objects.requireNonNull;

import io.orrery.api.Job;
import io.orrery.api.JobEvent;
import io.orrery.api.JobResult;
import io.orrery.api.JobSpec;
import io.orrery.base.ProblemException;
import io.orrery.base.RawText;
import io.orrery.cli.jobline.AcceptanceWatch;
import io.orrery.cli.jobline.JobLine;
import io.orrery.command.Invoker;
import io.orrery.protocol.ExitStatus;
import io.orrery.support.Reasons;
import io.orrery.support.VariableNames;
import java.io.IOException;
import java.nio.file.Files;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Ties a job to the invoking process: its streams, its signals and its exit status. */
public final class Foreground {

    /** How long the command waits to print why its job was stopped. Standard error may be stalled. */
    private static final long LAST_WORDS_SECONDS = 1;

    private final JobLine line;
    private final Invoker invoker;
    private final ProgressDisplay display;
    private final JobMessages messages;
    private final CompletableFuture<Integer> status = new CompletableFuture<>();

    private @Nullable Job started;

    public Foreground(JobLine line) {
        this.line = line;
        invoker = line.invocation.invoker();
        display = new ProgressDisplay(line.invocation);
        messages = new JobMessages(line, display);
    }

    /** Starts the job. The exit status comes after the job's last message has been printed. */
    public CompletableFuture<Integer> run(Function<JobSpec, Job> launcher) {
        JobSpec.Builder spec = line.toJob().output(display.output(line.ranksGetTerminal));
        if (line.inputRank.isPresent()) {
            spec.input(line.invocation.in(), line.inputRank.getAsInt());
        }
        if (invoker.terminalSize() != 0) {
            spec.parameter(VariableNames.IOF_BASE_TERMINAL_SIZE, Integer.toString(invoker.terminalSize()));
        }
        try (var watch = new AcceptanceWatch(line)) {
            var signals = new SignalRelay(line.invocation, watch);
            signals.listen();
            reportPid();
            Job job = launcher.apply(
                    spec.listener(event -> onEvent(event, signals)).build());
            started = job;
            signals.onSubmitted(job);
            var unused = job.result().thenAccept(result -> onResult(result, signals));
        } catch (ProblemException e) {
            invoker.onSignal(null);
            messages.printWarnings();
            throw e;
        }
        return status;
    }

    /** Returns what {@link #run} has started. */
    public Job job() {
        return requireNonNull(started);
    }

    private void reportPid() {
        switch (line.pidReport) {
            case "" -> {}
            case "-" -> line.invocation.print(invoker.pid() + "\n");
            case "+" -> line.invocation.printError(invoker.pid() + "\n");
            default -> {
                try {
                    Files.writeString(
                            RawText.resolve(line.invocation.directory(), invoker.localPath(line.pidReport)),
                            invoker.pid() + "\n");
                } catch (IOException e) {
                    throw new ProblemException(
                            "cannot write the pid to " + line.pidReport,
                            Reasons.of(e),
                            "check the path and its permissions");
                }
            }
        }
    }

    private void onEvent(JobEvent event, SignalRelay signals) {
        if (event instanceof JobEvent.Accepted accepted) {
            signals.onAccepted(accepted.settings());
        } else if (event instanceof JobEvent.Placed) {
            signals.onPlaced();
        }
        messages.accept(event);
        if (event instanceof JobEvent.Ended ended) {
            status.complete(ended.result().status());
        }
    }

    private void onResult(JobResult result, SignalRelay signals) {
        invoker.onSignal(null);
        if (signals.hasInterrupted() || result.status() == ExitStatus.TIMED_OUT) {
            var unused = status.completeOnTimeout(result.status(), LAST_WORDS_SECONDS, TimeUnit.SECONDS);
        }
    }
}
