package io.orrery.dvm.remote;

import io.orrery.api.ArrayStatus;
import io.orrery.api.EndReason;
import io.orrery.api.Inspection;
import io.orrery.api.JobComponent;
import io.orrery.api.JobResult;
import io.orrery.api.JobStatus;
import io.orrery.api.Stacks;
import io.orrery.support.Ranges;
import io.orrery.support.json.JsonObject;
import io.orrery.support.json.ProblemJson;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** The values that describe a job, as JSON. */
public final class JobJson {
    private JobJson() {}

    public static JsonObject write(JobStatus job) {
        return new JsonObject()
                .put("id", job.id())
                .put("command", job.command())
                .put("size", job.size())
                .put("submitted", job.submitted().toString())
                .put("started", job.started().map(Instant::toString).orElse(null))
                .put("ended", job.ended().map(Instant::toString).orElse(null))
                .put("result", job.result().map(JobJson::write).orElse(null));
    }

    public static JobStatus status(JsonObject json) {
        return new JobStatus(
                json.integer("id"),
                json.text("command"),
                json.integer("size"),
                Instant.parse(json.text("submitted")),
                time(json, "started"),
                time(json, "ended"),
                json.has("result") ? Optional.of(result(json.object("result"))) : Optional.empty());
    }

    private static Optional<Instant> time(JsonObject json, String name) {
        return json.has(name) ? Optional.of(Instant.parse(json.text(name))) : Optional.empty();
    }

    public static Optional<EndReason> reason(JsonObject holder) {
        return holder.has("reason") ? Optional.of(holder.constant("reason", EndReason.class)) : Optional.empty();
    }

    static JsonObject write(JobResult result) {
        return new JsonObject()
                .put("status", result.status())
                .put("failure", result.failure().map(ProblemJson::write).orElse(null))
                .put("ranks", result.ranks().stream().map(JobJson::write).toList());
    }

    static JobResult result(JsonObject json) {
        return new JobResult(
                json.integer("status"),
                ProblemJson.read(json, "failure"),
                json.objects("ranks").stream().map(JobJson::ending).toList());
    }

    static JsonObject write(JobResult.RankEnding ending) {
        return new JsonObject()
                .put("rank", ending.rank())
                .put("host", ending.host())
                .put("pid", ending.pid())
                .putUnless(0, "exit_code", ending.exitCode())
                .putUnless(0, "signal", ending.signal());
    }

    static JobResult.RankEnding ending(JsonObject json) {
        return new JobResult.RankEnding(
                json.integer("rank"),
                json.text("host"),
                json.integer("pid"),
                json.integer("exit_code", 0),
                json.integer("signal", 0));
    }

    static JsonObject write(JobComponent component) {
        return new JsonObject()
                .put("framework", component.framework())
                .put("name", component.name())
                .put("version", component.version());
    }

    static JobComponent component(JsonObject json) {
        return JobComponent.of(json.text("framework"), json.text("name"), json.text("version"));
    }

    /** Leaves out the failures, of which there may be millions. */
    public static JsonObject counts(ArrayStatus tasks) {
        return new JsonObject()
                .put("size", tasks.size())
                .put("running", tasks.running())
                .put("succeeded", tasks.succeeded());
    }

    public static ArrayStatus tasks(JsonObject counts, List<ArrayStatus.Failure> failures) {
        return ArrayStatus.of(counts.integer("size"), counts.integer("running"), counts.integer("succeeded"), failures);
    }

    public static JsonObject write(ArrayStatus.Failure failure) {
        return new JsonObject()
                .put("index", failure.index())
                .put("reason", failure.reason())
                .put("status", failure.status())
                .put("problem", failure.problem().map(ProblemJson::write).orElse(null));
    }

    public static ArrayStatus.Failure failure(JsonObject json) {
        return ArrayStatus.Failure.of(
                json.integer("index"),
                json.constant("reason", EndReason.class),
                json.integer("status"),
                ProblemJson.read(json, "problem"));
    }

    public static JsonObject write(Inspection inspection) {
        return new JsonObject()
                .put("explanation", inspection.explanation())
                .put("ranks", inspection.ranks().stream().map(JobJson::write).toList());
    }

    public static Inspection inspection(JsonObject json) {
        return new Inspection(json.objects("ranks").stream().map(JobJson::rank).toList(), json.text("explanation"));
    }

    private static JsonObject write(Inspection.RankState rank) {
        return new JsonObject()
                .put("rank", rank.rank())
                .put("host", rank.host())
                .put("pid", rank.pid())
                .put("activity", rank.activity())
                .put("progress", rank.progress())
                .put("samples", rank.samples().stream().map(JobJson::write).toList());
    }

    private static Inspection.RankState rank(JsonObject json) {
        return new Inspection.RankState(
                json.integer("rank"),
                json.text("host"),
                json.integer("pid"),
                json.constant("activity", Inspection.Activity.class),
                json.constant("progress", Inspection.Progress.class),
                json.objects("samples").stream().map(JobJson::sample).toList());
    }

    private static JsonObject write(Inspection.Sample sample) {
        return new JsonObject()
                .put("time", sample.time().toString())
                .put("cpu", sample.cpu().toString())
                .put("resident", sample.residentBytes());
    }

    private static Inspection.Sample sample(JsonObject json) {
        return new Inspection.Sample(
                Instant.parse(json.text("time")), Duration.parse(json.text("cpu")), json.number("resident"));
    }

    public static JsonObject write(Stacks stacks) {
        return new JsonObject()
                .put("text", stacks.text())
                .put(
                        "groups",
                        stacks.groups().stream()
                                .map(group -> new JsonObject()
                                        .put("ranks", Ranges.format(group.ranks()))
                                        .put("frames", group.frames())
                                        .put("failure", group.failure().orElse("")))
                                .toList());
    }

    public static Stacks stacks(JsonObject json) {
        return Stacks.of(
                json.objects("groups").stream()
                        .map(group -> Stacks.Group.of(
                                Ranges.parse(group.text("ranks"), Integer.MAX_VALUE),
                                group.texts("frames"),
                                group.text("failure")))
                        .toList(),
                json.text("text"));
    }
}
