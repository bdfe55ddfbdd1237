package io.orrery.api;

import java.time.Instant;
import java.util.Optional;

/**
 * A job, at one moment.
 *
 * @param command its programs and their arguments, for people; a long one is cut
 * @param size its number of ranks; 0 until that is known
 * @param started when it left the queue
 */
public record JobStatus(
        int id,
        String command,
        int size,
        Instant submitted,
        Optional<Instant> started,
        Optional<Instant> ended,
        Optional<JobResult> result) {
    /** How far a job has come. */
    public enum State {
        QUEUED,
        RUNNING,
        SUCCEEDED,
        FAILED
    }

    /** Returns how far it has come. */
    public State state() {
        if (result.isPresent()) {
            return result.get().succeeded() ? State.SUCCEEDED : State.FAILED;
        }
        return started.isPresent() ? State.RUNNING : State.QUEUED;
    }
}
