package io.orrery.api;

public record Inspection(java.util.List<Inspection.RankState> ranks, String explanation) {
    public enum Activity {
        STOPPED, UNINTERRUPTIBLE, RUNNING, SLEEPING, NOT_STARTED, EXITED, UNKNOWN;
    }
    public enum Progress {
        NEVER_JOINED, JOINED, FINALIZED;
    }
    public record Sample(java.time.Instant time, java.time.Duration cpu, long residentBytes) {}
    public record RankState(int rank, String host, int pid, Inspection.Activity activity, Inspection.Progress progress, java.util.List<Inspection.Sample> samples) {}
}
