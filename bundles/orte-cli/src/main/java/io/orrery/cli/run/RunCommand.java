package io.orrery.cli.run;

import io.orrery.api.Job;
import io.orrery.api.JobSpec;
import io.orrery.api.Orrery;
import io.orrery.cli.foreground.Foreground;
import io.orrery.cli.foreground.RunListener;
import io.orrery.cli.jobline.DvmOptions;
import io.orrery.cli.jobline.JobLine;
import io.orrery.cli.jobline.JobLineParser;
import io.orrery.cli.jobline.JobOptions;
import io.orrery.cli.options.DvmCommands;
import io.orrery.cli.options.OptionTable;
import io.orrery.cli.options.Usage;
import io.orrery.command.Command;
import io.orrery.command.DvmBundle;
import io.orrery.command.Invocation;
import io.orrery.mca.Selector;
import io.orrery.support.Dialect;
import io.orrery.support.VariableNames;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.osgi.framework.BundleContext;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/** {@code orrery run}: one job, in a virtual machine that lives as long as the job. */
@Component(property = Command.NAME + "=run")
public final class RunCommand implements Command {
    private final Orrery orrery;
    private final Selector selector;
    private final BundleContext context;

    @Activate
    public RunCommand(@Reference Orrery orrery, @Reference Selector selector, BundleContext context) {
        this.context = context;
        this.orrery = orrery;
        this.selector = selector;
    }

    public static OptionTable<JobLine> options() {
        return new OptionTable<>(
                Usage.of(
                        "orrery run",
                        JobOptions.OPERANDS,
                        "Run one job",
                        "MPICH, Intel MPI and Open MPI programs need no flag that names their MPI.",
                        "orrery run -n 4 ./app input.dat",
                        "orrery run --oversubscribe -n 1 ./master : -n 15 -x OMP_NUM_THREADS=1 ./worker",
                        "orrery run -n 2 --tag-output --timeout 600 python3 solve.py"),
                JobOptions.all());
    }

    @Override
    public int execute(Invocation invocation) {
        OptionTable<JobLine> options = options();
        Optional<String> dvm = DvmOptions.chosenBy(invocation, Dialect.OPENMPI, options);
        return dvm.isPresent()
                ? runOn(dvm.get(), invocation)
                : run(new JobLineParser(options).parse(new JobLine(invocation, Dialect.OPENMPI)));
    }

    int runOn(String dvm, Invocation invocation) {
        return DvmBundle.service(context, DvmCommands.class).runOn(dvm, invocation);
    }

    int run(JobLine line) {
        if (line.debug) {
            throw Debugger.handOver(line, selector);
        }
        // A run that could not stay warm refuses a bad value all the same.
        WarmRuns.stayAfter(line.invocation);
        line.parameters.imply(VariableNames.ORTE_ONLY_JOB, "true");
        return run(line, context, orrery::run);
    }

    static int run(JobLine line, BundleContext context, Function<JobSpec, Job> launcher) {
        line.parameters.imply(VariableNames.ORTE_MPIR_STARTER, "true");
        var foreground = new Foreground(line);
        CompletableFuture<Integer> status;
        try (var listener = new RunListener(context, line.invocation.invoker().pid())) {
            status = foreground.run(launcher);
            listener.serve(foreground.job(), status);
        }
        return status.join();
    }
}
