package io.orrery.cli;

import io.orrery.api.JobEvent;
import io.orrery.api.Orrery;
import io.orrery.api.Plan;
import io.orrery.base.RawText;
import io.orrery.command.Command;
import io.orrery.command.Invocation;
import io.orrery.command.Option;
import java.util.ArrayList;
import java.util.List;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/** {@code orrery plan}: where {@code run} would put each rank. */
@Component(property = {Command.NAME + "=plan", Command.SUMMARY + "=Show where run would put each rank"})
public final class PlanCommand implements Command {
    private static final class Request {
        boolean json;
        String svg = "";
    }

    private final Orrery orrery;

    @Activate
    public PlanCommand(@Reference Orrery orrery) {
        this.orrery = orrery;
    }

    @Override
    public int execute(Invocation invocation) {
        var request = new Request();
        var options = new ArrayList<Option<JobLine>>(List.of(
                Option.of("--json", "Print JSON", (line, words) -> request.json = true),
                Option.of(
                        "--svg FILE",
                        "Also draw the nodes, with the ranks on them",
                        (line, words) -> request.svg = JobOptions.nonEmpty(words)),
                JobOptions.value(
                        "--topology FILE",
                        "hwloc_base_topo_file",
                        "Take this hwloc XML as every node's hardware. Default: this machine's")));
        options.addAll(JobOptions.all());
        var parser = new JobLineParser("plan", options);
        JobLine line = parser.parse(invocation);
        if (line.help) {
            invocation.print(
                    "Usage: orrery plan [options] PROGRAM [: [options] PROGRAM]...\n\nShows where run would put each rank. It starts nothing, and resolves no names.\n\n"
                            + parser.help() + """

                    Examples:
                      orrery plan -n 4 --map-by socket --bind-to core ./app
                      orrery plan --hostfile hosts --topology node.xml --map-by numa:PE=4 --svg plan.svg ./app
                    """);
            return 0;
        }
        Plan plan = orrery.plan(line.toJob()
                .listener(event -> invocation.warn(((JobEvent.Warning) event).message()))
                .build());
        List<String> programs =
                line.programs.stream().map(program -> program.command().get(0)).toList();
        if (!request.svg.isEmpty()) {
            new PlanPicture(plan, programs).save(RawText.resolve(invocation.directory(), request.svg));
        }
        if (request.json) {
            PlanListing.printJson(plan, invocation);
        } else {
            PlanListing.printTable(plan, programs, invocation);
        }
        return 0;
    }
}
