package io.orrery.dvm.commands;

import io.orrery.api.ArrayStatus;
import io.orrery.api.EndReason;
import io.orrery.api.Job;
import io.orrery.api.JobSpec;
import io.orrery.api.JobStatus;
import io.orrery.base.Problem;
import io.orrery.support.Table;
import io.orrery.support.json.JsonObject;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Jobs as a table. A column that is empty for all of them is left out. */
final class JobList {
    private record Row(Job job, JobStatus status, Optional<JobSpec> spec) {}

    private static final String NOTHING = "-";

    private final List<Row> rows;
    private final Map<String, List<String>> columns = new LinkedHashMap<>();

    private JobList(List<Job> jobs) {
        rows = jobs.stream().map(job -> new Row(job, job.status(), job.spec())).toList();
    }

    static String of(List<Job> jobs) {
        var list = new JobList(jobs);
        list.column("JOB", row -> row.status().id());
        list.column("STATE", row -> JobFields.word(row.status().state()));
        list.column("RANKS", row -> row.status().size());
        list.column("TIME", row -> timeOf(row.status()));
        list.column(
                "STATUS",
                row -> row.status().result().map(result -> "" + result.status()).orElse(NOTHING));
        list.optionalColumn(
                "REASON",
                row -> row.job().isHeld()
                        ? "held"
                        : row.job()
                                .reason()
                                .filter(reason -> reason != EndReason.SUCCEEDED)
                                .map(JsonObject::word)
                                .orElse(""));
        list.optionalColumn(
                "TASKS", row -> row.job().tasks().map(JobList::progressOf).orElse(""));
        list.optionalColumn("NAME", row -> row.spec().map(JobSpec::name).orElse(""));
        list.optionalColumn(
                "LABELS",
                row -> row.spec().stream()
                        .flatMap(spec -> spec.labels().entrySet().stream())
                        .map(label -> label.getKey() + "=" + label.getValue())
                        .collect(Collectors.joining(",")));
        list.column("COMMAND", row -> row.status().command());
        var table = new Table(list.columns.keySet().toArray(String[]::new));
        IntStream.range(0, jobs.size())
                .forEach(row -> table.add(list.columns.values().stream()
                        .map(cells -> cells.get(row))
                        .toArray()));
        return table.toString();
    }

    private void column(String heading, Function<Row, Object> cell) {
        columns.put(heading, rows.stream().map(cell).map(Object::toString).toList());
    }

    private void optionalColumn(String heading, Function<Row, String> cell) {
        List<String> cells = rows.stream().map(cell).toList();
        if (!cells.stream().allMatch(String::isEmpty)) {
            columns.put(
                    heading,
                    cells.stream().map(text -> text.isEmpty() ? NOTHING : text).toList());
        }
    }

    static String timeOf(JobStatus job) {
        Duration time = Duration.between(
                job.started().orElse(job.submitted()), job.ended().orElseGet(Instant::now));
        return "%d:%02d:%02d".formatted(time.toHours(), time.toMinutesPart(), time.toSecondsPart());
    }

    private static String progressOf(ArrayStatus tasks) {
        int failed = tasks.failures().size();
        return (tasks.succeeded() + failed) + "/" + tasks.size() + (failed == 0 ? "" : "," + failed + "-failed");
    }

    /** Returns all failed tasks of an array. */
    static String failuresOf(ArrayStatus tasks) {
        var table = new Table("TASK", "REASON", "STATUS", "FAILURE");
        for (ArrayStatus.Failure task : tasks.failures()) {
            table.add(
                    task.index(),
                    JsonObject.word(task.reason()),
                    task.status(),
                    task.problem().map(Problem::what).orElse(""));
        }
        return tasks + "\n" + (tasks.failures().isEmpty() ? "" : "\n" + table);
    }
}
