package io.orrery.api;

import io.orrery.base.RawText;
import io.orrery.support.json.JsonObject;
import java.nio.file.Path;
import java.time.Duration;
import java.time.format.DateTimeParseException;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The JSON form of jobs and programs. Journals store it, so a field is never renamed, and one that is missing keeps its meaning. */
final class SpecJson {
    private SpecJson() {}

    static JsonObject write(JobSpec job) {
        return new JsonObject()
                .put("programs", job.programs().stream().map(SpecJson::write).toList())
                .put("directory", RawText.of(job.directory()))
                .put("parameters", unlessEmpty(job.parameters()))
                .put("umask", job.umask().isPresent() ? job.umask().getAsInt() : null)
                .put("limits", unlessEmpty(new TreeMap<>(job.limits())))
                .put("timeout", job.timeout().map(Duration::toString).orElse(null))
                .putUnless("", "name", job.name())
                .put("labels", unlessEmpty(job.labels()))
                .put("key", job.key().orElse(null))
                .putUnless(0, "priority", job.priority())
                .putUnless(Set.of(), "after", job.after())
                .putUnless(Set.of(), "after_any", job.afterAny())
                .put("array", job.array().map(TaskArray::toJson).orElse(null))
                .putUnless(0, "retries", job.retries())
                .putUnless(false, "held", job.isHeld())
                .put("output", job.outputFile().orElse(null))
                .put("environment", JsonObject.of(job.environment()));
    }

    static JobSpec readJob(JsonObject json) {
        JobSpec.Builder job = JobSpec.builder()
                .name(json.text("name", ""))
                .priority(json.integer("priority", 0))
                .retries(json.integer("retries", 0))
                .held(json.flag("held"));
        if (json.objects("programs").isEmpty()) {
            throw new IllegalArgumentException("a job needs 'programs'");
        }
        json.objects("programs").forEach(program -> job.program(readProgram(program)));
        json.object("parameters").toTexts().forEach(job::parameter);
        json.object("labels").toTexts().forEach(job::label);
        JsonObject limits = json.object("limits");
        limits.names().forEach(resource -> job.limit(resource, limits.number(resource)));
        json.integers("after").forEach(job::after);
        json.integers("after_any").forEach(job::afterAny);
        if (json.has("directory")) {
            job.directory(RawText.resolve(Path.of("").toAbsolutePath(), json.text("directory")));
        }
        if (json.has("environment")) {
            job.environment(json.object("environment").toTexts());
        }
        if (json.has("umask")) {
            job.umask(readUmask(json.integer("umask")));
        }
        if (json.has("timeout")) {
            job.timeout(readDuration(json.text("timeout")));
        }
        if (json.has("key")) {
            job.key(json.text("key"));
        }
        if (json.has("array")) {
            job.array(TaskArray.fromJson(json.object("array")));
        }
        if (json.has("output")) {
            job.outputFile(json.text("output"));
        }
        return job.build();
    }

    private static int readUmask(int mask) {
        if (mask < 0 || mask > 0777) {
            throw new IllegalArgumentException(mask + " is not a umask");
        }
        return mask;
    }

    private static Duration readDuration(String text) {
        try {
            return Duration.parse(text);
        } catch (DateTimeParseException e) {
            throw new IllegalArgumentException("'" + text + "' is not a duration such as PT90S", e);
        }
    }

    static JsonObject write(Program program) {
        return new JsonObject()
                .put("command", program.command())
                .putUnless(0, "ranks", program.ranks())
                .put("variables", unlessEmpty(program.variables()))
                .put("parameters", unlessEmpty(program.parameters()))
                .putUnless("", "directory", program.directory())
                .putUnless("", "hosts", program.hosts().list())
                .putUnless("", "hostfile", program.hosts().file());
    }

    static Program readProgram(JsonObject json) {
        Program.Builder program = Program.of(json.texts("command")).toBuilder()
                .ranks(json.integer("ranks", 0))
                .directory(json.text("directory", ""))
                .hosts(new Hosts(json.text("hosts", ""), json.text("hostfile", "")));
        json.object("variables").toTexts().forEach(program::variable);
        json.object("parameters").toTexts().forEach(program::parameter);
        return program.build();
    }

    private static @Nullable JsonObject unlessEmpty(Map<String, ?> map) {
        return map.isEmpty() ? null : JsonObject.of(map);
    }
}
