package io.orrery.cli.jobline;

import io.orrery.cli.options.Option;
import io.orrery.cli.options.OptionTable;
import io.orrery.cli.options.Usage;
import io.orrery.command.Invocation;
import io.orrery.support.Dialect;
import io.orrery.support.UniverseSize;
import io.orrery.support.VariableNames;
import java.util.List;

/** The command line of {@code mpirun}, {@code mpiexec} and {@code orterun}, and the environment variables that stand for their options. */
public final class CompatLine {
    private CompatLine() {}

    public static OptionTable<JobLine> options(String command, Dialect dialect) {
        List<Option<JobLine>> options = JobOptions.ofAllLaunchers(dialect);
        options.replaceAll(UntidyValues::tolerate);
        return new OptionTable<>(
                Usage.of(
                        command,
                        JobOptions.OPERANDS,
                        "Run one job with Orrery",
                        "It takes the options of Open MPI, Hydra, Intel MPI and PALS.\nWhere they disagree, ORRERY_DIALECT decides: openmpi, hydra or pals.",
                        command + " -n 2 ./app",
                        command + " -f hosts -ppn 2 -genv OMP_NUM_THREADS 4 -l ./app"),
                options);
    }

    /** Fills the line from its invocation, and returns it. */
    public static JobLine parse(JobLine line, OptionTable<JobLine> options) {
        Invocation invocation = line.invocation;
        // As under Open MPI, stdio then flushes each line, and a crash loses none.
        line.ranksGetTerminal |= line.dialect == Dialect.OPENMPI;
        // To Hydra, a negative time is no limit.
        line.timeout = LauncherVariables.read(
                        invocation, "MPIEXEC_TIMEOUT", value -> JobOptions.seconds(value.replaceFirst("^-\\d+$", "0")))
                .or(() -> LauncherVariables.read(invocation, "I_MPI_JOB_TIMEOUT", JobOptions::seconds))
                .orElse(line.timeout);
        new JobLineParser(options).parse(line);
        LauncherVariables.read(invocation, "HYDRA_HOST_FILE", name -> name)
                .or(() -> LauncherVariables.read(invocation, "I_MPI_HYDRA_HOST_FILE", name -> name))
                .ifPresent(file -> line.parameters.values().putIfAbsent(VariableNames.ORTE_DEFAULT_HOSTFILE, file));
        LauncherVariables.read(invocation, "MPIEXEC_UNIVERSE_SIZE", UniverseSize::parse)
                .ifPresent(size -> line.parameters.values().putIfAbsent(VariableNames.ORTE_UNIVERSE_SIZE, size));
        return line;
    }
}
