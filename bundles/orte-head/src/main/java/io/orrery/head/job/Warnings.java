package io.orrery.head.job;

import io.orrery.base.Problem;
import io.orrery.linux.Signals;
import java.util.BitSet;
import java.util.Optional;

/** What the head knows of the signals by which Slurm has warned a job. */
final class Warnings {
    private final BitSet signals = new BitSet();
    private int last;

    /** Returns what to tell the user, the first time that a node reports this signal. */
    Optional<String> onSignalled(int signal) {
        last = last == Signals.TERM ? last : signal;
        if (signals.get(signal)) {
            return Optional.empty();
        }
        signals.set(signal);
        return Optional.of(describe(signal) + "; its ranks get time to save their state");
    }

    /** Adds the signal to a failure's cause. After SIGTERM, Slurm's SIGKILL is to blame, and not memory or a network. */
    Problem explain(Problem failure) {
        if (last == 0) {
            return failure;
        }
        return new Problem(
                failure.what(),
                ("before that, " + describe(last) + "\n" + failure.cause()).strip(),
                last == Signals.TERM
                        ? "see sacct for why; Slurm sends that on scancel, preemption and the time limit, and kills the job after its KillWait"
                        : failure.remedy());
    }

    private static String describe(int signal) {
        return "the job got " + Signals.describe(signal) + " from outside, as from Slurm";
    }
}
