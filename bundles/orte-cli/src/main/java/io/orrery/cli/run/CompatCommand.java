package io.orrery.cli.run;

import io.orrery.api.Orrery;
import io.orrery.cli.jobline.JobLine;
import io.orrery.cli.jobline.JobLineParser;
import io.orrery.cli.jobline.JobOptions;
import io.orrery.cli.jobline.LauncherVariables;
import io.orrery.cli.jobline.UntidyValues;
import io.orrery.cli.options.Option;
import io.orrery.cli.options.OptionTable;
import io.orrery.cli.options.Usage;
import io.orrery.command.Command;
import io.orrery.command.Invocation;
import io.orrery.mca.Selector;
import io.orrery.support.Dialect;
import io.orrery.support.UniverseSize;
import io.orrery.support.VariableNames;
import java.time.Duration;
import java.util.List;
import org.osgi.framework.BundleContext;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/** {@code mpirun}, {@code mpiexec} and {@code orterun}: {@code orrery run}, with other launchers' options and habits. */
@Component(property = {Command.NAME + "=mpirun", Command.NAME + "=mpiexec", Command.NAME + "=orterun"})
public final class CompatCommand implements Command {
    private final RunCommand run;

    @Activate
    public CompatCommand(@Reference Orrery orrery, @Reference Selector selector, BundleContext context) {
        run = new RunCommand(orrery, selector, context);
    }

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

    @Override
    public int execute(Invocation invocation) {
        Dialect dialect = LauncherVariables.dialectOf(invocation);
        var line = new JobLine(invocation, dialect);
        // As under Open MPI, stdio then flushes each line, and a crash loses none.
        line.ranksGetTerminal |= dialect == Dialect.OPENMPI;
        // To Hydra, a negative time is no limit.
        line.timeout = LauncherVariables.read(
                        invocation, "MPIEXEC_TIMEOUT", value -> JobOptions.seconds(value.replaceFirst("^-\\d+$", "0")))
                .or(() -> LauncherVariables.read(invocation, "I_MPI_JOB_TIMEOUT", JobOptions::seconds))
                .orElse(Duration.ZERO);
        new JobLineParser(options(invocation.command(), dialect)).parse(line);
        LauncherVariables.read(invocation, "HYDRA_HOST_FILE", name -> name)
                .or(() -> LauncherVariables.read(invocation, "I_MPI_HYDRA_HOST_FILE", name -> name))
                .ifPresent(file -> line.parameters.values().putIfAbsent(VariableNames.ORTE_DEFAULT_HOSTFILE, file));
        LauncherVariables.read(invocation, "MPIEXEC_UNIVERSE_SIZE", UniverseSize::parse)
                .ifPresent(size -> line.parameters.values().putIfAbsent(VariableNames.ORTE_UNIVERSE_SIZE, size));
        return run.run(line);
    }
}
