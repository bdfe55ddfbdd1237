package io.orrery.dvm.commands;

import com.fasterxml.jackson.core.JsonGenerator;
import io.orrery.api.ArrayStatus;
import io.orrery.api.Inspection;
import io.orrery.api.Job;
import io.orrery.api.JobResult;
import io.orrery.api.JobSpec;
import io.orrery.api.JobStatus;
import io.orrery.api.Stacks;
import io.orrery.base.Problem;
import io.orrery.base.RawText;
import io.orrery.cli.output.Json;
import io.orrery.support.Ranges;
import io.orrery.support.json.JsonObject;
import java.io.IOException;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;

/** Jobs and ranks as JSON. Fields may be added, and are never renamed. */
final class JobFields {
    private JobFields() {}

    /** As {@link JsonObject#word}, with dashes for underscores. */
    static String word(Enum<?> constant) {
        return JsonObject.word(constant).replace('_', '-');
    }

    static void write(Job job, JsonGenerator json) throws IOException {
        JobStatus status = job.status();
        write(status, json);
        Optional<JobSpec> spec = job.spec();
        json.writeStringField(
                "reason",
                status.result()
                        .flatMap(ended -> job.reason())
                        .map(JsonObject::word)
                        .orElse(null));
        json.writeStringField(
                "name", spec.map(JobSpec::name).filter(name -> !name.isEmpty()).orElse(null));
        json.writeObjectFieldStart("labels");
        for (Map.Entry<String, String> label :
                spec.map(JobSpec::labels).orElse(Map.of()).entrySet()) {
            json.writeStringField(label.getKey(), label.getValue());
        }
        json.writeEndObject();
        json.writeStringField("key", spec.flatMap(JobSpec::key).orElse(null));
        json.writeNumberField("priority", spec.map(JobSpec::priority).orElse(0));
        json.writeBooleanField("held", job.isHeld());
        json.writeNumberField("attempt", job.attempt());
        json.writeStringField("output", job.outputFile().map(RawText::of).orElse(null));
        Optional<ArrayStatus> tasks = job.tasks();
        if (tasks.isPresent()) {
            writeTasks(tasks.get(), json);
        }
    }

    private static void writeTasks(ArrayStatus tasks, JsonGenerator json) throws IOException {
        json.writeObjectFieldStart("tasks");
        json.writeNumberField("size", tasks.size());
        json.writeNumberField("unstarted", tasks.unstarted());
        json.writeNumberField("running", tasks.running());
        json.writeNumberField("succeeded", tasks.succeeded());
        json.writeNumberField("failed", tasks.failures().size());
        Json.objects(json, "failures", tasks.failures(), task -> {
            json.writeNumberField("task", task.index());
            json.writeStringField("reason", JsonObject.word(task.reason()));
            json.writeNumberField("status", task.status());
            json.writeStringField(
                    "failure", task.problem().map(Problem::summary).orElse(null));
        });
        json.writeEndObject();
    }

    private static void write(JobStatus job, JsonGenerator json) throws IOException {
        json.writeNumberField("id", job.id());
        json.writeStringField("state", word(job.state()));
        json.writeStringField("command", job.command());
        json.writeNumberField("size", job.size());
        json.writeStringField("submitted", job.submitted().toString());
        json.writeStringField("started", job.started().map(Instant::toString).orElse(null));
        json.writeStringField("ended", job.ended().map(Instant::toString).orElse(null));
        json.writeObjectField("status", job.result().map(JobResult::status).orElse(null));
        json.writeStringField(
                "failure",
                job.result().flatMap(JobResult::failure).map(Problem::summary).orElse(null));
    }

    static void writeEnded(Job job, JobResult result, JsonGenerator json) throws IOException {
        write(job, json);
        Json.objects(json, "ranks", result.ranks(), rank -> {
            writeRank(rank.rank(), rank.host(), rank.pid(), json);
            json.writeNumberField("exit_code", rank.exitCode());
            json.writeNumberField("signal", rank.signal());
        });
    }

    static void writeLive(Job job, Inspection inspection, JsonGenerator json) throws IOException {
        write(job, json);
        json.writeStringField("why", inspection.explanation());
        Json.objects(json, "ranks", inspection.ranks(), rank -> {
            writeRank(rank.rank(), rank.host(), rank.pid(), json);
            json.writeStringField("state", word(rank.activity()));
            json.writeStringField("wireup", word(rank.progress()));
            Json.objects(json, "samples", rank.samples(), sample -> {
                json.writeStringField("time", sample.time().toString());
                json.writeNumberField("cpu_ms", sample.cpu().toMillis());
                json.writeNumberField("resident_bytes", sample.residentBytes());
            });
        });
    }

    static void writeStacks(Stacks stacks, JsonGenerator json) throws IOException {
        json.writeStringField("text", stacks.text());
        Json.objects(json, "stacks", stacks.groups(), group -> {
            json.writeStringField("ranks", Ranges.format(group.ranks()));
            Json.strings(json, "frames", group.frames());
            json.writeStringField("failure", group.failure().orElse(null));
        });
    }

    private static void writeRank(int rank, String host, int pid, JsonGenerator json) throws IOException {
        json.writeNumberField("rank", rank);
        json.writeStringField("host", host);
        json.writeNumberField("pid", pid);
    }
}
