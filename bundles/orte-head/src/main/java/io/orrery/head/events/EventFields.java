package io.orrery.head.events;

import com.fasterxml.jackson.core.JsonGenerator;
import io.orrery.api.JobEvent;
import io.orrery.api.JobResult;
import io.orrery.api.Plan;
import io.orrery.base.Problem;
import java.io.IOException;
import java.util.stream.IntStream;

/** What the event log says of each kind of event. Users store these lines, so a name here never changes. */
final class EventFields {
    private EventFields() {}

    static void write(JobEvent event, JsonGenerator json) throws IOException {
        if (event instanceof JobEvent.Accepted) {
            fields(json, "accepted");
        } else if (event instanceof JobEvent.DaemonsReported daemons) {
            fields(json, "daemons_reported", "reported", daemons.reported(), "total", daemons.total());
        } else if (event instanceof JobEvent.Placed placed) {
            placed(placed.plan(), json);
        } else if (event instanceof JobEvent.Warning warning) {
            fields(json, "warning", "message", warning.message());
        } else if (event instanceof JobEvent.RankStarted start) {
            fields(json, "rank_started", "rank", start.rank(), "host", start.host(), "pid", start.pid());
        } else if (event instanceof JobEvent.RankRestarting restart) {
            ending("rank_restarting", restart.ending(), json);
            json.writeNumberField("restarts", restart.restarts());
        } else if (event instanceof JobEvent.RankEnded end) {
            ending("rank_ended", end.ending(), json);
        } else if (event instanceof JobEvent.Spawned spawn) {
            fields(json, "spawned", "child", spawn.job(), "first_rank", spawn.firstRank(), "size", spawn.size());
        } else {
            JobResult result = ((JobEvent.Ended) event).result();
            fields(json, "ended", "status", result.status());
            json.writeStringField(
                    "failure", result.failure().map(Problem::summary).orElse(null));
        }
    }

    private static void placed(Plan plan, JsonGenerator json) throws IOException {
        fields(json, "placed", "size", plan.size());
        int[] ranks = new int[plan.nodes().size()];
        IntStream.range(0, plan.size()).forEach(rank -> ranks[plan.nodeOf(rank)]++);
        json.writeArrayFieldStart("nodes");
        for (int node = 0; node < ranks.length; node++) {
            json.writeStartObject();
            json.writeStringField("name", plan.nodes().get(node).name());
            json.writeNumberField("slots", plan.nodes().get(node).slots());
            json.writeNumberField("ranks", ranks[node]);
            json.writeEndObject();
        }
        json.writeEndArray();
    }

    private static void ending(String kind, JobResult.RankEnding rank, JsonGenerator json) throws IOException {
        fields(
                json,
                kind,
                "rank",
                rank.rank(),
                "host",
                rank.host(),
                "pid",
                rank.pid(),
                "exit_code",
                rank.exitCode(),
                "signal",
                rank.signal());
    }

    private static void fields(JsonGenerator json, String kind, Object... namesAndValues) throws IOException {
        json.writeStringField("event", kind);
        for (int i = 0; i < namesAndValues.length; i += 2) {
            json.writeObjectField((String) namesAndValues[i], namesAndValues[i + 1]);
        }
    }
}
