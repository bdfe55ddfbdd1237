package io.orrery.head.history;

import io.orrery.api.DvmEvent;
import io.orrery.api.JobSpec;
import io.orrery.api.JobStatus;
import io.orrery.api.TaskArray;
import io.orrery.head.job.Outcome;
import io.orrery.head.journal.Ending;
import io.orrery.placement.cluster.NodeGpus;
import io.orrery.placement.cluster.Placement;
import io.orrery.placement.hosts.HostPool;
import io.orrery.support.json.JsonObject;
import io.orrery.support.json.ProblemJson;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Makes the events that {@link DvmEvent} reads. Users store them, so a name here never changes. Each takes its time at once, and its text later. */
public final class DvmEvents {
    /** Which run an event is of. */
    public record RunId(int job, OptionalInt task, Optional<String> item, int attempt) {
        private JsonObject addTo(JsonObject json) {
            return json.put("task", task.isPresent() ? task.getAsInt() : null).putUnless(0, "attempt", attempt);
        }
    }

    private DvmEvents() {}

    private static Supplier<JsonObject> of(DvmEvent.Kind kind, int job, Consumer<JsonObject> fields) {
        Instant time = Instant.now();
        return () -> {
            JsonObject json = new JsonObject()
                    .put("time", time.toString())
                    .put("event", kind)
                    .putUnless(0, "job", job);
            fields.accept(json);
            return json;
        };
    }

    public static Supplier<JsonObject> resumed() {
        return of(DvmEvent.Kind.RESUMED, 0, json -> {});
    }

    public static Supplier<JsonObject> submitted(JobStatus job, JobSpec spec) {
        return of(
                DvmEvent.Kind.SUBMITTED,
                job.id(),
                json -> json.put("command", job.command())
                        .putUnless("", "name", spec.name())
                        .put("labels", spec.labels().isEmpty() ? null : JsonObject.of(spec.labels()))
                        .put("tasks", spec.array().map(TaskArray::size).orElse(null)));
    }

    public static Supplier<JsonObject> held(int job, boolean held) {
        return of(held ? DvmEvent.Kind.HELD : DvmEvent.Kind.RELEASED, job, json -> {});
    }

    public static Supplier<JsonObject> started(RunId run, Placement placement, HostPool pool) {
        return of(DvmEvent.Kind.STARTED, run.job(), json -> {
            var nodes = new ArrayList<JsonObject>();
            for (Placement.Share share : placement.shares()) {
                int cpusPerSlot = pool.cpusPerSlot(share.node());
                nodes.add(new JsonObject()
                        .put("host", placement.nodes().get(share.node()).name())
                        .put("ranks", share.ranks())
                        .put("slots", (share.units() + cpusPerSlot - 1) / cpusPerSlot)
                        .putUnless(0, "gpus", gpusOf(placement, share)));
            }
            run.addTo(json).put("nodes", nodes);
        });
    }

    private static int gpusOf(Placement placement, Placement.Share share) {
        if (share.gpus().isEmpty()) {
            return 0;
        }
        var gpus = new NodeGpus(placement.nodes().get(share.node()).topology(), false, share.gpus());
        return gpus.all.size() - gpus.free.size();
    }

    /** @param runTime for how long its last run held its slots; null for an array, and if no run has decided its end */
    public static Supplier<JsonObject> ended(int job, Ending ending, @Nullable Duration runTime) {
        return runEnded(
                DvmEvent.Kind.ENDED,
                new RunId(job, OptionalInt.empty(), Optional.empty(), ending.attempt()),
                ending.outcome(),
                runTime);
    }

    /** @param kind whether the run is tried again */
    public static Supplier<JsonObject> runEnded(
            DvmEvent.Kind kind, RunId run, Outcome outcome, @Nullable Duration runTime) {
        return of(
                kind,
                run.job(),
                json -> run.addTo(json)
                        .put("reason", outcome.reason())
                        .put("status", outcome.result().status())
                        .put("item", outcome.succeeded() ? null : run.item().orElse(null))
                        .put(
                                "failure",
                                outcome.result()
                                        .failure()
                                        .map(ProblemJson::write)
                                        .orElse(null))
                        .put("run_microseconds", runTime == null ? null : TimeUnit.MICROSECONDS.convert(runTime)));
    }
}
