package io.orrery.api;

public record JobStatus(int id, String command, int size, java.time.Instant submitted, java.util.Optional<java.time.Instant> started, java.util.Optional<java.time.Instant> ended, java.util.Optional<JobResult> result) {
    public enum State {
        QUEUED, RUNNING, SUCCEEDED, FAILED;
    }
    public JobStatus.State state() { throw null; }
}
