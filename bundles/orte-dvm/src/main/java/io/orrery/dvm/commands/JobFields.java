package io.orrery.dvm.commands;

import com.fasterxml.jackson.core.JsonGenerator;
import io.orrery.api.Inspection;
import io.orrery.api.JobResult;
import io.orrery.api.JobStatus;
import io.orrery.base.Problem;
import io.orrery.cli.output.Json;
import java.io.IOException;
import java.time.Instant;
import java.util.Locale;

/** Jobs and ranks as JSON. Fields may be added, and are never renamed. */
final class JobFields {
    private JobFields() {}

    static String word(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    static void write(JobStatus job, JsonGenerator json) throws IOException {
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

    static void writeEnded(JobStatus job, JobResult result, JsonGenerator json) throws IOException {
        write(job, json);
        Json.objects(json, "ranks", result.ranks(), rank -> {
            writeRank(rank.rank(), rank.host(), rank.pid(), json);
            json.writeNumberField("exit_code", rank.exitCode());
            json.writeNumberField("signal", rank.signal());
        });
    }

    static void writeLive(JobStatus job, Inspection inspection, JsonGenerator json) throws IOException {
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

    private static void writeRank(int rank, String host, int pid, JsonGenerator json) throws IOException {
        json.writeNumberField("rank", rank);
        json.writeStringField("host", host);
        json.writeNumberField("pid", pid);
    }
}
