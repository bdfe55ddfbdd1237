package io.orrery.cli.doctor;

import io.orrery.base.Problem;
import io.orrery.support.Problems;
import io.orrery.support.Workers;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;

/** Runs each step of the check on a thread of its own, so that one that hangs or fails is only a line of the report. */
final class Steps {
    /** Lets a job that has reached the limit say what it was waiting for. */
    private static final Duration GRACE = Duration.ofSeconds(5);

    final Duration limit;
    private final Findings findings;

    Steps(Duration limit, Findings findings) {
        this.limit = limit;
        this.findings = findings;
    }

    /** Returns nothing if the step has failed, which is then among the problems. A step that hangs is left behind, so it must not touch the findings. */
    <T> Optional<T> run(String phase, Supplier<T> step) {
        long began = System.nanoTime();
        CompletableFuture<T> result = CompletableFuture.supplyAsync(
                step, task -> Workers.daemon("orrery-doctor", task).start());
        boolean ended = Workers.awaitAll(List.of(result), limit.plus(GRACE));
        findings.timings.add(new Findings.Timing(phase, Duration.ofNanos(System.nanoTime() - began)));
        if (!ended) {
            findings.problems.add(new Problem(
                    "the step '" + phase + "' hangs",
                    "it took more than " + limit.toSeconds() + " s",
                    "look for a file system, a name server or a launcher that does not answer; or raise --timeout"));
            return Optional.empty();
        }
        try {
            return Optional.of(result.join());
        } catch (CompletionException e) {
            findings.problems.add(Problems.of(e));
            return Optional.empty();
        }
    }
}
