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
                    "List the DVM's jobs, or one job's ranks and failed tasks",
                    "",
                    "orrery ps --all",
                    "orrery ps 3",
                    "orrery ps --why 3"),
            List.of(
                    Option.of("--all -a", "List the jobs that have ended too", (flags, words) -> flags.all = true),
                    Option.of(
                            "--failed",
                            "List the jobs that have failed, or have a task that has",
                            (flags, words) -> flags.failed = true),
                    JobSelection.BY_NAME,
                    JobSelection.BY_LABEL,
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
            Job job = JobSelection.find(dvm, operands.get(0));
            return job.inspect()
                    .thenAcceptAsync(inspection -> describe(job, inspection), pool)
                    .thenApply(done -> 0);
        }
        if (flags.why) {
            throw new ProblemException("--why lacks its job", "", "orrery ps --why 3, with an id from orrery ps");
        }
        List<Job> matching = JobSelection.matching(dvm, flags);
        List<Job> failed = matching.stream().filter(PsCommand::hasFailure).toList();
        List<Job> jobs = flags.failed
                ? failed
                : matching.stream()
                        .filter(job -> flags.all || job.reason().isEmpty())
                        .toList();
        if (flags.json) {
            Json.print(invocation, json -> {
                Json.objects(json, "jobs", jobs, job -> JobFields.write(job, json));
                json.writeNumberField("failed", failed.size());
            });
        } else {
            invocation.print(JobList.of(jobs));
            if (!flags.all && !flags.failed && !failed.isEmpty()) {
                invocation.printError("orrery: " + JobSelection.count(failed.size(), "job")
                        + " had failures; see orrery ps --failed\n");
            }
        }
        return CompletableFuture.completedFuture(0);
    }

    private static boolean hasFailure(Job job) {
        return job.status().state() == JobStatus.State.FAILED
                || job.tasks().filter(tasks -> !tasks.failures().isEmpty()).isPresent();
    }

    private void describe(Job job, Inspection inspection) {
        Optional<JobResult> result = job.status().result();
        List<JobComponent> components = job.components();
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
            String details = job.tasks()
                    .map(JobList::failuresOf)
                    .orElseGet(() -> result.map(PsCommand::endings).orElseGet(() -> ranks(inspection)));
            invocation.print(JobList.of(List.of(job)) + "\n" + details + ComponentCommands.ofJob(components));
        }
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
