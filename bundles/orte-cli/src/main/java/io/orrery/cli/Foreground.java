package io.orrery.cli;

import io.orrery.api.Job;
import io.orrery.api.JobEvent;
import io.orrery.api.JobResult;
import io.orrery.api.JobSpec;
import io.orrery.api.Output;
import io.orrery.command.Invocation;
import io.orrery.daemon.ExitStatus;
import io.orrery.linux.Signals;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Ties a job to the invoking process: its streams, its signals and its exit status. */
final class Foreground {

    /** How long a job that was told to stop waits to say so, in case standard error is stalled too. */
    private static final long LAST_WORDS_SECONDS = 1;

    private final Invocation invocation;
    private final CountDownLatch reported = new CountDownLatch(1);
    private final List<Integer> earlySignals = new ArrayList<>();
    private @Nullable Job job;
    private boolean interrupted;

    Foreground(Invocation invocation) {
        this.invocation = invocation;
    }

    int run(JobSpec.Builder builder, Function<JobSpec, Job> launcher) {
        JobSpec spec = builder.output(new Output.Merged(invocation.out(), invocation.err(), invocation.terminal()))
                .listener(this::onEvent)
                .build();
        invocation.invoker().onSignal(this::onSignal);
        JobResult result;
        try {
            result = attach(launcher.apply(spec)).result().join();
        } finally {
            invocation.invoker().onSignal(null);
        }
        try {
            if (wasInterrupted() || result.status() == ExitStatus.TIMED_OUT) {
                var unused = reported.await(LAST_WORDS_SECONDS, TimeUnit.SECONDS);
            } else {
                reported.await();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        return result.status();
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
        } else if (Signals.isEnding(signal)) {
            interrupted = true;
            job.cancel(signal);
        } else {
            job.signal(signal);
        }
    }

    private synchronized boolean wasInterrupted() {
        return interrupted;
    }

    private void onEvent(JobEvent event) {
        if (event instanceof JobEvent.Warning warning) {
            invocation.warn(warning.message());
        } else if (event instanceof JobEvent.Ended ended) {
            if (ended.result().failure().isPresent()) {
                invocation.printError(ended.result().failure().get().render());
            }
            reported.countDown();
        }
    }
}
