package io.orrery.head.job;

import io.orrery.base.Problem;
import io.orrery.protocol.ExitStatus;
import java.util.Optional;

/** Why a job must end, and with which status. */
public record Verdict(int status, Optional<Problem> problem) {
    public static Verdict of(int status, Problem problem) {
        return new Verdict(status, Optional.of(problem));
    }

    public static Verdict failed(Problem problem) {
        return of(ExitStatus.FAILED, problem);
    }
}
