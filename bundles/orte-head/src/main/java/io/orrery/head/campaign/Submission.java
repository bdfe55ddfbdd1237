package io.orrery.head.campaign;

import io.orrery.api.JobSpec;
import io.orrery.head.events.EventLog;
import io.orrery.head.events.JobEvents;
import io.orrery.head.events.Timeline;
import io.orrery.head.queue.Demand;
import java.time.Instant;
import java.util.Optional;

/**
 * A job that has been accepted.
 *
 * @param timeline for its first run, if it is wanted
 */
record Submission(
        int id,
        Instant time,
        JobSpec spec,
        Demand demand,
        JobEvents events,
        Optional<EventLog> log,
        Optional<Timeline> timeline) {}
