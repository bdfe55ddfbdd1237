package io.orrery.head.job;

import io.orrery.api.EndReason;
import io.orrery.api.JobResult;
import io.orrery.support.Advice;
import java.util.List;
import java.util.Optional;

/** How a job, or one run of it, has ended. */
public record Outcome(EndReason reason, JobResult result) {
    public static final Outcome SUCCESS =
            new Outcome(EndReason.SUCCEEDED, new JobResult(0, Optional.empty(), List.of()));

    public boolean succeeded() {
        return reason == EndReason.SUCCEEDED;
    }

    /** Returns it with its failure in these terms. */
    public Outcome reworded(Advice advice) {
        return result.failure().isEmpty()
                ? this
                : new Outcome(
                        reason, new JobResult(result.status(), result.failure().map(advice::reword), result.ranks()));
    }
}
