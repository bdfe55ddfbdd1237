package io.orrery.api;

import io.orrery.base.Problem;
import io.orrery.support.LazyList;
import java.util.List;
import java.util.Optional;

/**
 * How a job ended.
 *
 * @param status what {@code orrery run} would exit with
 * @param failure the first failure, which decided the status; empty if all went well or the output was closed
 * @param ranks the ending of each rank that started, by rank
 */
public record JobResult(int status, Optional<Problem> failure, List<RankEnding> ranks) {
    /**
     * How one rank's process ended.
     *
     * @param signal what killed it, or 0 if it exited with {@code exitCode}
     */
    public record RankEnding(int rank, String host, int pid, int exitCode, int signal) {}

    public JobResult {
        ranks = LazyList.copyOf(ranks);
    }

    /** Returns whether the status is 0. */
    public boolean succeeded() {
        return status == 0;
    }
}
