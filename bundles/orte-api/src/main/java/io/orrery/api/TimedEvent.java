package io.orrery.api;

import java.time.Instant;
import java.util.OptionalInt;

/** A {@link JobEvent}, with whose it is and when it happened. */
public final class TimedEvent {
    private final int job;
    private final OptionalInt task;
    private final int attempt;
    private final Instant time;
    private final JobEvent event;

    private TimedEvent(int job, OptionalInt task, int attempt, Instant time, JobEvent event) {
        this.job = job;
        this.task = task;
        this.attempt = attempt;
        this.time = time;
        this.event = event;
    }

    public static TimedEvent of(int job, Instant time, JobEvent event) {
        return new TimedEvent(job, OptionalInt.empty(), 0, time, event);
    }

    /** Returns it as an event of one attempt at the job, or at one of its tasks. */
    public TimedEvent inRun(OptionalInt index, int number) {
        return new TimedEvent(job, index, number, time, event);
    }

    /** Returns the id of the job that it happened to. That of {@link JobEvent.Spawned#job} is the child's. */
    public int job() {
        return job;
    }

    /** Returns the index, if it happened to one task of an array. */
    public OptionalInt task() {
        return task;
    }

    /** Counts the retries, from 0. */
    public int attempt() {
        return attempt;
    }

    public Instant time() {
        return time;
    }

    public JobEvent event() {
        return event;
    }

    @Override
    public String toString() {
        return time + " job " + job + (task.isPresent() ? " task " + task.getAsInt() : "") + ": " + event;
    }
}
