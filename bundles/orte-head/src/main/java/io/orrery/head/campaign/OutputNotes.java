package io.orrery.head.campaign;

import io.orrery.api.JobSpec;
import io.orrery.base.Problem;
import io.orrery.base.ProblemException;
import io.orrery.base.RawText;
import io.orrery.head.job.Outcome;
import io.orrery.head.output.JobFiles;
import io.orrery.head.output.OutputFile;
import io.orrery.support.Scheduler;
import io.orrery.support.SerialExecutor;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;

/** Adds Orrery's own words to a job's output file, in order and off the event loop. */
final class OutputNotes {
    /** How long a job's end waits for a file that takes nothing. */
    private static final Duration PATIENCE = Duration.ofSeconds(2);

    final OutputFile file;
    private final Executor writer;
    private final Scheduler loop;
    private volatile boolean hasWarned;

    OutputNotes(JobSpec job, Path path, boolean mayBeStale, Executor workers, Scheduler loop) {
        this.loop = loop;
        file = new OutputFile(JobFiles.of(job), path, mayBeStale);
        writer = new SerialExecutor(workers);
        if (mayBeStale) {
            writer.execute(() -> add(""));
        }
    }

    /** Safe from any thread. */
    void warn(String message) {
        hasWarned = true;
        writer.execute(() -> add("orrery: warning: " + RawText.visible(message) + "\n"));
    }

    /** Reports a failure, if there was one, and goes on once the file is whole. */
    void finish(Outcome outcome, Runnable then) {
        if (outcome.result().failure().isEmpty() && !hasWarned && file.isAtRest()) {
            loop.execute(then);
            return;
        }
        var done = new AtomicBoolean();
        Runnable once = () -> {
            if (!done.getAndSet(true)) {
                then.run();
            }
        };
        Scheduler.Timer timer = loop.after(PATIENCE, once);
        writer.execute(() -> {
            add(outcome.result().failure().map(Problem::render).orElse(""));
            loop.execute(() -> {
                timer.cancel();
                once.run();
            });
        });
    }

    private void add(String text) {
        try (file) {
            file.claim();
            if (!text.isEmpty()) {
                file.write(RawText.encode(text));
            }
        } catch (IOException | ProblemException e) {
            // The job's result and its events say the same, and a rank that cannot write there fails the job.
        }
    }
}
