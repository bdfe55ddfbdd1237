package io.orrery.dvm.commands;

import io.orrery.api.Dvm;
import io.orrery.api.Inspection;
import io.orrery.api.Job;
import io.orrery.api.JobComponent;
import io.orrery.api.JobResult;
import io.orrery.api.JobStatus;
import io.orrery.base.ProblemException;
import io.orrery.cli.options.Option;
import io.orrery.cli.options.OptionTable;
import io.orrery.cli.options.Usage;
import io.orrery.cli.output.ComponentFields;
import io.orrery.cli.output.Json;
import io.orrery.command.Invocation;
import io.orrery.linux.Signals;
import io.orrery.support.Table;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;

/** {@code orrery ps}, in the DVM. */
final class PsCommand {
    static final OptionTable<Flags> OPTIONS = new OptionTable<>(
            Usage.of(
                    "orrery ps",
                    "[JOB]",
                    "List the DVM's jobs, or one job's ranks",
                    "",
                    "orrery ps --all",
                    "orrery ps 3",
                    "orrery ps --why 3"),
            List.of(
                    Option.of("--all -a", "List the jobs that have ended too", (flags, words) -> flags.all = true),
                    Option.of("--why", "Say what the job waits for", (flags, words) -> flags.why = true),
                    Flags.JSON));

    private final Dvm dvm;
    private final Invocation invocation;
    private final Executor pool;
    private final Flags flags = new Flags();

    PsCommand(Request request) {
        dvm = request.dvm();
        invocation = request.invocation();
        pool = request.pool();
    }

    CompletableFuture<Integer> execute() {
        List<String> operands = OPTIONS.parseAll(invocation, flags, 0, 1);
        if (!operands.isEmpty()) {
            Job job = JobCommands.find(dvm, operands.get(0));
            return job.inspect()
                    .thenAcceptAsync(inspection -> describe(job.status(), job.components(), inspection), pool)
                    .thenApply(done -> 0);
        }
        if (flags.why) {
            throw new ProblemException("--why lacks its job", "", "orrery ps --why 3, with an id from orrery ps");
        }
        List<JobStatus> jobs = dvm.jobs().stream()
                .filter(job -> flags.all || job.result().isEmpty())
                .toList();
        if (flags.json) {
            Json.print(invocation, json -> Json.objects(json, "jobs", jobs, job -> JobFields.write(job, json)));
        } else {
            invocation.print(table(jobs));
        }
        return CompletableFuture.completedFuture(0);
    }

    private void describe(JobStatus job, List<JobComponent> components, Inspection inspection) {
        Optional<JobResult> result = job.result();
        if (flags.json && result.isPresent()) {
            Json.print(invocation, json -> {
                JobFields.writeEnded(job, result.get(), json);
                ComponentFields.writeOfJob(components, json);
            });
        } else if (flags.json) {
            Json.print(invocation, json -> {
                JobFields.writeLive(job, inspection, json);
                ComponentFields.writeOfJob(components, json);
            });
        } else if (flags.why) {
            invocation.print(inspection.explanation().strip() + "\n");
        } else {
            invocation.print(
                    table(List.of(job)) + "\n" + result.map(PsCommand::endings).orElseGet(() -> ranks(inspection))
                            + ComponentCommands.ofJob(components));
        }
    }

    private static String table(List<JobStatus> jobs) {
        var table = new Table("JOB", "STATE", "RANKS", "TIME", "STATUS", "COMMAND");
        for (JobStatus job : jobs) {
            Duration time = Duration.between(
                    job.started().orElse(job.submitted()), job.ended().orElseGet(Instant::now));
            table.add(
                    job.id(),
                    JobFields.word(job.state()),
                    job.size(),
                    "%d:%02d:%02d".formatted(time.toHours(), time.toMinutesPart(), time.toSecondsPart()),
                    job.result()
                            .map(result -> Integer.toString(result.status()))
                            .orElse("-"),
                    job.command());
        }
        return table.toString();
    }

    private static String endings(JobResult result) {
        var table = new Table("RANK", "HOST", "PID", "ENDING");
        for (JobResult.RankEnding rank : result.ranks()) {
            table.add(
                    rank.rank(),
                    rank.host(),
                    rank.pid(),
                    rank.signal() == 0 ? "status " + rank.exitCode() : Signals.describe(rank.signal()));
        }
        return table.toString();
    }

    /** A rank's samples stand side by side, oldest first. */
    private static String ranks(Inspection inspection) {
        var table = new Table("RANK", "HOST", "PID", "STATE", "WIRE-UP", "CPU (s)", "MEMORY (MiB)");
        for (Inspection.RankState rank : inspection.ranks()) {
            table.add(
                    rank.rank(),
                    rank.host(),
                    rank.pid() == 0 ? "-" : rank.pid(),
                    JobFields.word(rank.activity()),
                    JobFields.word(rank.progress()),
                    series(rank, sample -> sample.cpu().toMillis() / 1000.0),
                    series(rank, sample -> sample.residentBytes() / (double) (1 << 20)));
        }
        return table.toString();
    }

    private static String series(Inspection.RankState rank, ToDoubleFunction<Inspection.Sample> measure) {
        return rank.samples().stream()
                .map(sample -> "%.1f".formatted(measure.applyAsDouble(sample)))
                .collect(Collectors.joining(" "));
    }
}
