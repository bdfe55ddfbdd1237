package io.orrery.cli.run;

import io.orrery.api.Orrery;
import io.orrery.cli.jobline.CompatLine;
import io.orrery.cli.jobline.DvmOptions;
import io.orrery.cli.jobline.JobLine;
import io.orrery.cli.jobline.LauncherVariables;
import io.orrery.cli.options.OptionTable;
import io.orrery.command.Command;
import io.orrery.command.Invocation;
import io.orrery.mca.Selector;
import io.orrery.support.Dialect;
import java.util.Optional;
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

    @Override
    public int execute(Invocation invocation) {
        Dialect dialect = LauncherVariables.dialectOf(invocation);
        OptionTable<JobLine> options = CompatLine.options(invocation.command(), dialect);
        Optional<String> dvm = DvmOptions.chosenBy(invocation, dialect, options);
        return dvm.isPresent()
                ? run.runOn(dvm.get(), invocation)
                : run.run(CompatLine.parse(new JobLine(invocation, dialect), options));
    }
}
