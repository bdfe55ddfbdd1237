package io.orrery.dvm.commands;

import io.orrery.api.Inspection;
import io.orrery.api.Job;
import io.orrery.api.JobComponent;
import io.orrery.api.JobResult;
import io.orrery.api.Stacks;
import io.orrery.base.RawText;
import io.orrery.cli.output.ComponentFields;
import io.orrery.cli.output.Json;
import io.orrery.linux.Signals;
import io.orrery.support.Table;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;

/** What {@code orrery ps} can show of one job. */
enum JobView {
    RANKS,
    WHY,
    STACKS;

    /** @param pool prints, which may block */
    CompletableFuture<Void> show(Job job, boolean json, OutputStream out, Executor pool) {
        return this == STACKS
                ? job.stacks().thenAcceptAsync(stacks -> show(job, stacks, json, out), pool)
                : job.inspect().thenAcceptAsync(inspection -> show(job, inspection, json, out), pool);
    }

    private static void show(Job job, Stacks stacks, boolean asJson, OutputStream out) {
        if (asJson) {
            Json.write(out, json -> {
                JobFields.write(job, json);
                JobFields.writeStacks(stacks, json);
            });
        } else {
            print(stacks.text().strip() + "\n", out);
        }
    }

    private void show(Job job, Inspection inspection, boolean asJson, OutputStream out) {
        Optional<JobResult> result = job.status().result();
        List<JobComponent> components = job.components();
        if (asJson) {
            Json.write(out, json -> {
                if (result.isPresent()) {
                    JobFields.writeEnded(job, result.get(), json);
                } else {
                    JobFields.writeLive(job, inspection, json);
                }
                ComponentFields.writeOfJob(components, json);
            });
        } else if (this == WHY) {
            print(inspection.explanation().strip() + "\n", out);
        } else {
            String details = job.tasks()
                    .map(JobList::failuresOf)
                    .orElseGet(() -> result.map(JobView::endings).orElseGet(() -> ranks(inspection)));
            print(JobList.of(List.of(job)) + "\n" + details + ComponentCommands.ofJob(components), out);
        }
    }

    private static void print(String text, OutputStream out) {
        try {
            out.write(RawText.encode(text));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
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
