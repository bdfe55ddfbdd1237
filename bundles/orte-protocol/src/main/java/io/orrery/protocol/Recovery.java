package io.orrery.protocol;

import io.orrery.api.Inspection;
import io.orrery.mca.Settings;
import io.orrery.mca.ValueType;
import io.orrery.mca.Variable;
import io.orrery.support.VariableNames;
import java.util.List;

/**
 * What follows a rank's failure. Its node restarts it, or else the head judges it.
 *
 * @param maxRestarts for each rank
 */
public record Recovery(boolean abortOnNonZero, int maxRestarts) {
    private static final Variable<Boolean> ABORT_ON_NON_ZERO = Variable.of(
            VariableNames.ORTE_ABORT_ON_NON_ZERO_STATUS,
            ValueType.BOOL,
            true,
            "End the job when a rank exits with a status other than 0. If not, the rest run on, and the lowest such rank decides the status");
    private static final Variable<Boolean> ENABLED =
            Variable.flag(VariableNames.ORTE_ENABLE_RECOVERY, "Restart failed ranks, up to orte_max_restarts");
    private static final Variable<Integer> MAX_RESTARTS = Variable.of(
            VariableNames.ORTE_MAX_RESTARTS,
            ValueType.INT,
            0,
            "How often a rank is restarted after a death by signal, or after a non-zero exit that does not abort; negative for no limit");
    public static final List<Variable<?>> VARIABLES =
            List.of(ABORT_ON_NON_ZERO, ENABLED, MAX_RESTARTS, FaultTolerance.VARIABLE);

    public static Recovery of(Settings settings) {
        int limit = settings.get(MAX_RESTARTS);
        return new Recovery(settings.get(ABORT_ON_NON_ZERO), limit < 0 ? Integer.MAX_VALUE : limit);
    }

    /** Only the head warns. */
    public static void warnIfImplied(Settings settings) {
        if (settings.get(MAX_RESTARTS) != 0 && !settings.get(ENABLED)) {
            settings.warn(MAX_RESTARTS + " turns recovery on; pass --enable-recovery as well");
        }
    }

    /** Returns whether a rank that ends so is one to restart. */
    public boolean covers(int code, int signal) {
        return maxRestarts > 0 && (signal != 0 || (code != 0 && !abortOnNonZero));
    }

    /** Its peers would go on using the addresses of the process that has died. */
    public static boolean isWiredUp(Inspection.Progress progress, int jobSize) {
        return progress != Inspection.Progress.NEVER_JOINED && jobSize > 1;
    }
}
