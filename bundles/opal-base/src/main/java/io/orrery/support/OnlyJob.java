package io.orrery.support;

import io.orrery.mca.Variable;

/** Tells a component that it may change its process for good. */
public final class OnlyJob {
    public static final Variable<Boolean> VARIABLE = Variable.flag(
                    VariableNames.ORTE_ONLY_JOB,
                    "Set by run and mpirun, unless they stay warm: the launcher and its daemons end with this job")
            .with(Variable.Flag.INTERNAL);

    private OnlyJob() {}
}
