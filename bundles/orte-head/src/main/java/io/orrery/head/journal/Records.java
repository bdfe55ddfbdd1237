package io.orrery.head.journal;

import io.orrery.api.ArrayStatus;
import io.orrery.api.EndReason;
import io.orrery.api.JobResult;
import io.orrery.api.JobSpec;
import io.orrery.api.Program;
import io.orrery.head.job.Outcome;
import io.orrery.support.json.JsonObject;
import io.orrery.support.json.ProblemJson;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;

/** The records of a journal. Users store them, so a name here never changes its meaning. */
final class Records {
    static final String KIND = "record";
    static final String SUBMITTED = "submitted";
    static final String HELD = "held";
    static final String RELEASED = "released";
    static final String RETRYING = "retrying";
    static final String TASK_SUCCEEDED = "task_succeeded";
    static final String TASK_FAILED = "task_failed";
    static final String ENDED = "ended";

    private Records() {}

    private static JsonObject of(String kind, int job) {
        return new JsonObject().put("version", Lines.VERSION).put(KIND, kind).put("job", job);
    }

    /** Its environment is added when it is known which job comes before it in the file. */
    static JsonObject submitted(int job, Instant time, int size, JobSpec spec) {
        JsonObject description =
                JsonObject.parse(spec.toBuilder().environment(Map.of()).build().toJson());
        description.remove("environment");
        return of(SUBMITTED, job)
                .put("time", time.toString())
                .put("size", size)
                .put("detached", spec.isDetached())
                .put("spec", description);
    }

    /** Environments are large and alike, so each is stored as its difference from the last. */
    static void addEnvironment(JsonObject record, Map<String, String> last, Map<String, String> own) {
        if (!own.equals(last)) {
            var left = new LinkedHashMap<>(last);
            var changed = new LinkedHashMap<>(own);
            changed.entrySet().removeIf(variable -> variable.getValue().equals(left.remove(variable.getKey())));
            record.put("set", JsonObject.of(changed)).putUnless(Set.of(), "unset", left.keySet());
        }
    }

    static Map<String, String> readEnvironment(JsonObject record, Map<String, String> last) {
        if (record.object("set").names().isEmpty() && record.texts("unset").isEmpty()) {
            return last;
        }
        var own = new LinkedHashMap<>(last);
        record.texts("unset").forEach(own::remove);
        own.putAll(record.object("set").toTexts());
        // A job holds it in less room than a map does.
        return JobSpec.builder()
                .program(Program.of("any"))
                .environment(own)
                .build()
                .environment();
    }

    static JsonObject held(int job, boolean held) {
        return of(held ? HELD : RELEASED, job);
    }

    static JsonObject retrying(int job, OptionalInt task, int attempt) {
        return of(RETRYING, job)
                .put("task", task.isPresent() ? task.getAsInt() : null)
                .put("attempt", attempt);
    }

    static JsonObject taskEnded(int job, int task, Outcome outcome) {
        return outcome.succeeded()
                ? of(TASK_SUCCEEDED, job).put("task", task)
                : withOutcome(of(TASK_FAILED, job).put("task", task), outcome);
    }

    static ArrayStatus.Failure readFailure(JsonObject record) {
        return ArrayStatus.Failure.of(
                record.integer("task"),
                record.constant("reason", EndReason.class),
                record.integer("status"),
                ProblemJson.read(record, "failure"));
    }

    private static JsonObject withOutcome(JsonObject record, Outcome outcome) {
        return record.put("reason", outcome.reason())
                .put("status", outcome.result().status())
                .put(
                        "failure",
                        outcome.result().failure().map(ProblemJson::write).orElse(null));
    }

    static JsonObject ended(int job, Ending ending) {
        List<JsonObject> ranks = ending.outcome().result().ranks().stream()
                .map(rank -> new JsonObject()
                        .put("rank", rank.rank())
                        .put("host", rank.host())
                        .put("pid", rank.pid())
                        .putUnless(0, "exit_code", rank.exitCode())
                        .putUnless(0, "signal", rank.signal()))
                .toList();
        return withOutcome(of(ENDED, job), ending.outcome())
                .put("time", ending.ended().toString())
                .put("started", ending.started().map(Instant::toString).orElse(null))
                .put("size", ending.size())
                .putUnless(0, "attempt", ending.attempt())
                .put("ranks", ranks);
    }

    static Ending readEnding(JsonObject record) {
        List<JobResult.RankEnding> ranks = record.objects("ranks").stream()
                .map(rank -> new JobResult.RankEnding(
                        rank.integer("rank"),
                        rank.text("host"),
                        rank.integer("pid"),
                        rank.integer("exit_code", 0),
                        rank.integer("signal", 0)))
                .toList();
        return new Ending(
                new Outcome(
                        record.constant("reason", EndReason.class),
                        new JobResult(record.integer("status"), ProblemJson.read(record, "failure"), ranks)),
                record.integer("size"),
                record.has("started") ? Optional.of(Instant.parse(record.text("started"))) : Optional.empty(),
                Instant.parse(record.text("time")),
                record.integer("attempt", 0));
    }
}
