package io.orrery.dvm.remote;

import io.orrery.api.JobEvent;
import io.orrery.api.TimedEvent;
import io.orrery.mca.Selector;
import io.orrery.support.json.JsonObject;
import java.time.Instant;
import java.util.OptionalInt;
import java.util.function.Consumer;

/** A job's events, as JSON. */
public final class EventJson {
    private enum Kind {
        ACCEPTED,
        PLACED,
        DAEMONS_REPORTED,
        WARNING,
        RANK_STARTED,
        RANK_RESTARTING,
        RANK_ENDED,
        SPAWNED,
        ENDED
    }

    private EventJson() {}

    public static JsonObject write(TimedEvent timed) {
        return write(timed.event())
                .put("job", timed.job())
                .put("task", timed.task().isPresent() ? timed.task().getAsInt() : null)
                .put("attempt", timed.attempt())
                .put("time", timed.time().toString());
    }

    /** As {@link #event}, for what was written with its job and time. */
    public static TimedEvent timed(JsonObject json, JobEvent event) {
        return TimedEvent.of(json.integer("job"), Instant.parse(json.text("time")), event)
                .inRun(
                        json.has("task") ? OptionalInt.of(json.integer("task")) : OptionalInt.empty(),
                        json.integer("attempt"));
    }

    public static JsonObject write(JobEvent event) {
        if (event instanceof JobEvent.Accepted accepted) {
            return of(Kind.ACCEPTED)
                    .put("id", accepted.job())
                    .put("settings", CopiedSettings.write(accepted.settings()));
        }
        if (event instanceof JobEvent.Placed placed) {
            return of(Kind.PLACED).put("plan", CopiedPlan.write(placed.plan()));
        }
        if (event instanceof JobEvent.DaemonsReported daemons) {
            return of(Kind.DAEMONS_REPORTED).put("reported", daemons.reported()).put("total", daemons.total());
        }
        if (event instanceof JobEvent.Warning warning) {
            return of(Kind.WARNING).put("message", warning.message());
        }
        if (event instanceof JobEvent.RankStarted started) {
            return of(Kind.RANK_STARTED)
                    .put("rank", started.rank())
                    .put("host", started.host())
                    .put("pid", started.pid());
        }
        if (event instanceof JobEvent.RankRestarting restart) {
            return of(Kind.RANK_RESTARTING)
                    .put("ending", JobJson.write(restart.ending()))
                    .put("restarts", restart.restarts());
        }
        if (event instanceof JobEvent.RankEnded ended) {
            return of(Kind.RANK_ENDED).put("ending", JobJson.write(ended.ending()));
        }
        if (event instanceof JobEvent.Spawned child) {
            return of(Kind.SPAWNED)
                    .put("id", child.job())
                    .put("first_rank", child.firstRank())
                    .put("size", child.size());
        }
        return of(Kind.ENDED).put("result", JobJson.write(((JobEvent.Ended) event).result()));
    }

    private static JsonObject of(Kind kind) {
        return new JsonObject().put("kind", kind);
    }

    /** @param warnings gets what the settings in the event warn of */
    public static JobEvent event(JsonObject json, Selector selector, Consumer<String> warnings) {
        return switch (json.constant("kind", Kind.class)) {
            case ACCEPTED ->
                new JobEvent.Accepted(
                        json.integer("id"), CopiedSettings.read(json.object("settings"), selector, warnings));
            case PLACED -> new JobEvent.Placed(CopiedPlan.read(json.object("plan")));
            case DAEMONS_REPORTED -> new JobEvent.DaemonsReported(json.integer("reported"), json.integer("total"));
            case WARNING -> new JobEvent.Warning(json.text("message"));
            case RANK_STARTED -> new JobEvent.RankStarted(json.integer("rank"), json.text("host"), json.integer("pid"));
            case RANK_RESTARTING ->
                new JobEvent.RankRestarting(JobJson.ending(json.object("ending")), json.integer("restarts"));
            case RANK_ENDED -> new JobEvent.RankEnded(JobJson.ending(json.object("ending")));
            case SPAWNED -> new JobEvent.Spawned(json.integer("id"), json.integer("first_rank"), json.integer("size"));
            case ENDED -> new JobEvent.Ended(JobJson.result(json.object("result")));
        };
    }
}
