package io.orrery.cli.plan;

import io.orrery.api.JobEvent;
import io.orrery.api.Orrery;
import io.orrery.api.Plan;
import io.orrery.base.RawText;
import io.orrery.cli.jobline.JobLine;
import io.orrery.cli.jobline.JobLineParser;
import io.orrery.cli.jobline.JobOptions;
import io.orrery.cli.jobline.LauncherVariables;
import io.orrery.cli.options.Option;
import io.orrery.cli.options.OptionTable;
import io.orrery.cli.options.Usage;
import io.orrery.command.Command;
import io.orrery.command.Invocation;
import io.orrery.support.Dialect;
import io.orrery.support.VariableNames;
import java.util.ArrayList;
import java.util.List;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/** {@code orrery plan}: where {@code run} would put each rank. */
@Component(property = Command.NAME + "=plan")
public final class PlanCommand implements Command {

    private final Orrery orrery;

    @Activate
    public PlanCommand(@Reference Orrery orrery) {
        this.orrery = orrery;
    }

    public static OptionTable<JobLine> options() {
        return options(Dialect.OPENMPI);
    }

    private static OptionTable<JobLine> options(Dialect dialect) {
        var options = new ArrayList<Option<JobLine>>(List.of(
                Option.of("--json", "Print JSON", (line, words) -> line.json = true),
                Option.of(
                        "--svg FILE",
                        "Also draw the nodes, with the ranks on them",
                        (line, words) -> line.picture = Option.nonEmpty(words)),
                JobOptions.value(
                        "--topology FILE",
                        VariableNames.HWLOC_BASE_TOPO_FILE,
                        "Take this hwloc XML as every node's hardware. Default: this machine's")));
        options.addAll(JobOptions.ofAllLaunchers(dialect));
        return new OptionTable<>(
                Usage.of(
                        "orrery plan",
                        JobOptions.OPERANDS,
                        "Show where run would put each rank",
                        "It starts nothing, and resolves no names. It takes the options of mpirun and mpiexec too, and obeys ORRERY_DIALECT.",
                        "orrery plan -n 2 --map-by socket --bind-to core ./app",
                        "orrery plan --hostfile hosts --topology node.xml --map-by numa:PE=4 --svg plan.svg ./app"),
                options);
    }

    @Override
    public int execute(Invocation invocation) {
        Dialect dialect = LauncherVariables.dialectOf(invocation);
        JobLine line = new JobLineParser(options(dialect)).parse(new JobLine(invocation, dialect));
        Plan plan = orrery.plan(line.toJob()
                .listener(event -> invocation.warn(((JobEvent.Warning) event).message()))
                .build());
        List<String> programs = line.programs().stream()
                .map(program -> program.command().get(0))
                .toList();
        if (!line.picture.isEmpty()) {
            new PlanPicture(plan, programs).save(RawText.resolve(invocation.directory(), line.picture));
        }
        if (line.json) {
            PlanListing.printJson(plan, invocation);
        } else {
            PlanListing.printTable(plan, programs, invocation);
        }
        return 0;
    }
}
