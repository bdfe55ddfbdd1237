package io.orrery.protocol;

import io.orrery.mca.Settings;
import io.orrery.mca.ValueType;
import io.orrery.mca.Variable;
import io.orrery.support.VariableNames;
import java.util.Map;

/** Whether a job goes on when a rank dies, and by whose rules. */
public enum FaultTolerance {
    NONE,
    /** As under Open MPI's launcher: a death leaves the job's status alone, and a lost node is survived too. */
    ULFM,
    /** As under MPICH's: the others get SIGUSR1, and the job's status is the bitwise OR of all ranks'. */
    HYDRA;

    static final Variable<Integer> VARIABLE = Variable.of(
            VariableNames.ORTE_FAULT_TOLERANCE,
            ValueType.enumerated(Map.of(0, "none", 1, "ulfm", 2, "hydra")),
            0,
            "Let a job go on when a rank dies, and tell the others: as --with-ft ulfm does, or as Hydra's -disable-auto-cleanup does");

    public static FaultTolerance of(Settings settings) {
        return switch (settings.get(VARIABLE)) {
            case 1 -> ULFM;
            case 2 -> HYDRA;
            default -> NONE;
        };
    }

    public boolean isOn() {
        return this != NONE;
    }
}
