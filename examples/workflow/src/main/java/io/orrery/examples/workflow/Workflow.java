package io.orrery.examples.workflow;

import io.orrery.api.Dvm;
import io.orrery.api.JobSpec;
import io.orrery.api.Output;
import io.orrery.api.Program;
import io.orrery.base.Problem;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** A graph of steps. Each is submitted when those that it needs have succeeded; the DVM queues what does not fit yet. */
final class Workflow {
    private final Dvm dvm;
    private final Path directory;
    private final Consumer<String> log;

    Workflow(Dvm dvm, Path directory, Consumer<String> log) {
        this.dvm = dvm;
        this.directory = directory;
        this.log = log;
    }

    /** Adds a step, whose output goes to {@code NAME.out}. It completes with whether the step has succeeded. */
    CompletableFuture<Boolean> step(
            String name, Program program, int attempts, List<CompletableFuture<Boolean>> needs) {
        return CompletableFuture.allOf(needs.toArray(CompletableFuture<?>[]::new))
                .thenCompose(ready -> {
                    if (needs.stream().allMatch(CompletableFuture::join)) {
                        return attempt(name, program, attempts);
                    }
                    log.accept(name + ": skipped");
                    return CompletableFuture.completedFuture(false);
                });
    }

    private CompletableFuture<Boolean> attempt(String name, Program program, int attemptsLeft) {
        JobSpec job = JobSpec.builder()
                .program(program)
                .directory(directory)
                .timeout(Duration.ofMinutes(10))
                .output(new Output.PerRank((rank, channel) -> rank == 0 && channel == Output.Channel.STDOUT
                        ? Files.newOutputStream(directory.resolve(name + ".out"))
                        : OutputStream.nullOutputStream()))
                .build();
        return dvm.submit(job).result().thenCompose(result -> {
            log.accept(name + ": " + result.failure().map(Problem::what).orElse("done"));
            return result.succeeded() || attemptsLeft == 1
                    ? CompletableFuture.completedFuture(result.succeeded())
                    : attempt(name, program, attemptsLeft - 1);
        });
    }
}
