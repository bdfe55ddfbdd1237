package io.orrery.api;

public record JobResult(int status, java.util.Optional<io.orrery.base.Problem> failure, java.util.List<JobResult.RankEnding> ranks) {
    public record RankEnding(int rank, String host, int pid, int exitCode, int signal) {}
    public boolean succeeded() { throw null; }
}
