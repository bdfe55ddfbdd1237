package io.orrery.protocol;

import io.orrery.mca.Settings;
import io.orrery.mca.ValueType;
import io.orrery.mca.Variable;
import io.orrery.support.VariableNames;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** The variables of MPIR, the interface through which parallel debuggers find a job's ranks. */
public final class Mpir {
    public static final Variable<Boolean> STARTER = Variable.flag(
                    VariableNames.ORTE_MPIR_STARTER,
                    "Set by run and mpirun: the process is this job's alone, and shows its ranks to debuggers")
            .with(Variable.Flag.INTERNAL);
    public static final Variable<Boolean> HOLD = Variable.flag(
                    "orte_in_parallel_debugger",
                    "Set when a debugger has started the launcher: each rank is stopped at its start, until the debugger has the process table")
            .with(Variable.Flag.INTERNAL);
    public static final Variable<String> TEST_DAEMON = Variable.string(
            "orte_debugger_test_daemon",
            "A program that is started on each node of the job, as a debugger's daemon would be");
    public static final Variable<Boolean> TEST_ATTACH =
            Variable.flag("orte_debugger_test_attach", "The first check for a debugger acts as if one had attached");
    public static final Variable<Integer> CHECK_SECONDS = Variable.of(
            "orte_debugger_check_rate",
            ValueType.INT,
            0,
            "Seconds between checks for a debugger that has attached; 0 to check when it writes to MPIR_attach_fifo");
    public static final Variable<Integer> ALIAS_INDEX = Variable.of(
            "orte_hostname_alias_index",
            ValueType.INT,
            1,
            "With orte_retain_aliases, which of a node's aliases, from 1, a debugger gets. A node that has fewer keeps its name");

    public static final List<Variable<?>> VARIABLES =
            List.of(STARTER, HOLD, TEST_DAEMON, TEST_ATTACH, CHECK_SECONDS, ALIAS_INDEX);

    private Mpir() {}

    /** Spawned ranks are not in the process table, so nothing would let them go. */
    public static boolean holdsRanks(Launch launch) {
        return launch.settings().get(HOLD) && launch.parent().isEmpty();
    }

    /** Returns the library with MPIR's symbols. It exists where bin/orrery has been compiled. This may block. */
    public static Optional<Path> library(Settings settings) {
        return settings.installation()
                .map(home -> home.resolve("libexec/libmpir.so"))
                .filter(Files::exists);
    }
}
