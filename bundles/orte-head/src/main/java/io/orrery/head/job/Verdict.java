package io.orrery.head.job;

import io.orrery.api.EndReason;
import io.orrery.api.JobResult;
import io.orrery.base.Problem;
import io.orrery.headline.Headline;
import io.orrery.linux.Signals;
import io.orrery.protocol.ExitStatus;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Why a job must end, and with which status. */
public record Verdict(EndReason reason, int status, Optional<Problem> problem) {
    public static Verdict of(EndReason reason, int status, Problem problem) {
        return new Verdict(reason, status, Optional.of(problem));
    }

    public static Verdict failed(EndReason reason, Problem problem) {
        return of(reason, ExitStatus.FAILED, problem);
    }

    /** For what Orrery could not do for the job. */
    public static Verdict failed(Problem problem) {
        return failed(ExitStatus.FAILED, problem);
    }

    /** A node may notice the loss of another before the head does. */
    public static Verdict failed(int status, Problem problem) {
        return of(problem.code() == Problem.Code.NODE_LOST ? EndReason.NODE_LOST : EndReason.LAUNCH, status, problem);
    }

    public static Verdict cancelled(int signal) {
        return of(
                EndReason.CANCELLED,
                ExitStatus.ofSignal(signal),
                new Problem(Headline.INTERRUPTED.with(Signals.describe(signal)), "", ""));
    }

    /** @param cause what the job was doing */
    public static Verdict timedOut(Duration limit, String cause) {
        return timedOut(limit, cause, false);
    }

    static Verdict timedOut(Duration limit, String cause, boolean stacksWouldHelp) {
        String seconds =
                BigDecimal.valueOf(limit.toMillis(), 3).stripTrailingZeros().toPlainString();
        return of(
                EndReason.TIMEOUT,
                ExitStatus.TIMED_OUT,
                new Problem(
                        Headline.TIME_LIMIT.with(seconds),
                        cause,
                        (stacksWouldHelp ? "see where it hangs with --get-stack-traces, or " : "")
                                + "raise --timeout if it needs longer"));
    }

    /** Returns how a job ends that has no ranks to report. */
    public Outcome withoutRanks() {
        return new Outcome(reason, new JobResult(status, problem, List.of()));
    }
}
