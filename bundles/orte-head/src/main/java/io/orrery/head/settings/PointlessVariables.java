package io.orrery.head.settings;

import io.orrery.mca.Settings;
import io.orrery.mca.Variable;
import io.orrery.support.VariableNames;
import java.util.List;

/** ORTE's variables that can have no meaning here. They are declared, so that setting one says why. */
public final class PointlessVariables {
    public static final List<Variable<?>> VARIABLES = List.of(
            Variable.flag(VariableNames.ORTE_HETERO_NODES, noEffect("every daemon always reports its own hardware")),
            Variable.flag(
                    "orte_map_stddiag_to_stderr", noEffect("a rank's diagnostics always go to its standard error")));

    private PointlessVariables() {}

    private static String noEffect(String reason) {
        return "Has no effect: " + reason;
    }

    static void warn(Settings settings) {
        for (Variable<?> variable : VARIABLES) {
            if (settings.isSet(variable)) {
                settings.warn(variable.name() + " h" + variable.help().substring(1));
            }
        }
    }
}
