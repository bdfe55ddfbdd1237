package io.orrery.api;

import java.time.Duration;
import java.time.Instant;
import java.util.List;

/**
 * What a job is doing.
 *
 * @param ranks by rank; none while the job is queued, or once it has ended
 * @param explanation what the job waits for, in a few lines whatever its size
 */
public record Inspection(List<RankState> ranks, String explanation) {
    /** What a rank's processes do. If they differ, the first of these that holds for one of them. */
    public enum Activity {
        STOPPED,
        /** In a system call that no signal ends, as on a stalled file system. */
        UNINTERRUPTIBLE,
        RUNNING,
        SLEEPING,
        NOT_STARTED,
        EXITED,
        /** Its node did not answer. */
        UNKNOWN
    }

    /** How far a rank has come with its wire-up. */
    public enum Progress {
        NEVER_JOINED,
        JOINED,
        FINALIZED
    }

    /** What a rank's process group had used by some time. */
    public record Sample(Instant time, Duration cpu, long residentBytes) {}

    /**
     * One rank.
     *
     * @param pid 0 until it has started
     * @param samples the last {@code orte_stat_history_size}, oldest first
     */
    public record RankState(
            int rank, String host, int pid, Activity activity, Progress progress, List<Sample> samples) {}
}
