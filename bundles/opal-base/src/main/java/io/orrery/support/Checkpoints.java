package io.orrery.support;

import io.orrery.mca.ValueType;
import io.orrery.mca.Variable;
import java.util.Map;

/** The time that ranks get to save their state once Slurm has signalled their job. */
public final class Checkpoints {
    public static final Variable<Integer> SECONDS = Variable.of(
                    "odls_base_checkpoint_timeout",
                    ValueType.intBetween(0, Integer.MAX_VALUE),
                    600,
                    "Seconds after a signal from Slurm in which one rank's failure does not end the others, so that they can save their state")
            .atLevel(3)
            .with(Variable.Flag.PER_DVM);

    private Checkpoints() {}

    /** Returns whether a process with this environment runs under a slurmstepd, which passes Slurm's signals on. */
    public static boolean isUnderSlurm(Map<String, String> environment) {
        return environment.containsKey("SLURMD_NODENAME");
    }
}
