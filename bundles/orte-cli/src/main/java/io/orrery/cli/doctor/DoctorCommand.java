package io.orrery.cli.doctor;

import io.orrery.api.Hosts;
import io.orrery.api.Orrery;
import io.orrery.cli.options.Option;
import io.orrery.cli.options.OptionTable;
import io.orrery.cli.options.Parameters;
import io.orrery.cli.options.Usage;
import io.orrery.cli.output.Json;
import io.orrery.command.Command;
import io.orrery.command.Invocation;
import io.orrery.mca.Selector;
import io.orrery.mca.Settings;
import io.orrery.protocol.ExitStatus;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;

/** {@code orrery doctor}: checks a site, and prints a report for its vendor. It is not an OSGi service, since each of those slows every start. */
public final class DoctorCommand implements Command {
    public static final String WORD = "doctor";

    public static final class Request {
        final Parameters parameters = new Parameters();
        final StringJoiner hostList = new StringJoiner(",");
        String hostFile = "";
        String nameToResolve = "";
        Duration limit = Duration.ofSeconds(60);
        boolean onlyHere;
        boolean json;
    }

    private final Orrery orrery;
    private final Selector selector;

    public DoctorCommand(Orrery orrery, Selector selector) {
        this.orrery = orrery;
        this.selector = selector;
    }

    public static OptionTable<Request> options() {
        var options = new ArrayList<Option<Request>>(List.of(
                Option.of(
                        "--host -H LIST",
                        "Check these hosts. Default: the allocation, or this machine",
                        (request, words) -> request.hostList.add(Option.nonEmpty(words))),
                Option.of(
                        "--hostfile --machinefile FILE",
                        "Check the hosts in a file",
                        (request, words) -> request.hostFile = Option.nonEmpty(words)),
                Option.of(
                        "--no-launch",
                        "Only describe this machine, and start nothing",
                        (request, words) -> request.onlyHere = true),
                Option.of(
                        "--timeout SECONDS",
                        "Give up on a step after this long. Default: 60",
                        (request, words) ->
                                request.limit = Duration.ofSeconds(Option.number(words.get(0), 1, 100_000))),
                Option.of("--json", "Print JSON", (request, words) -> request.json = true),
                Option.of(
                        "--mca --gmca NAME VALUE",
                        "Set a variable",
                        (request, words) -> request.parameters.set(words.get(0), words.get(1))),
                Option.<Request>of(
                                "--as-node NAME",
                                "As the doctor's rank: print this node's facts, and the address of a name",
                                (request, words) -> request.nameToResolve = Option.nonEmpty(words))
                        .unlisted()));
        options.addAll(Parameters.fileOptions(request -> request.parameters));
        return new OptionTable<>(
                Usage.of(
                        "orrery doctor",
                        "",
                        "Check this site, and print a report to send to its vendor",
                        "It launches on each node and tries each wire-up. It ends with what to fix, and exits with 1 if there is anything.",
                        "orrery doctor",
                        "salloc -N 2 orrery doctor >report.txt",
                        "orrery doctor --hostfile hosts --json"),
                options);
    }

    @Override
    public int execute(Invocation invocation) {
        var request = new Request();
        options().parseAll(invocation, request, 0, 0);
        if (!request.nameToResolve.isEmpty()) {
            Json.print(invocation, MachineSurvey.asRank(invocation.environment(), request.nameToResolve)::write);
            return 0;
        }
        var findings = new Findings();
        var steps = new Steps(request.limit, findings);
        Optional<Settings> settings =
                new LocalChecks(selector, steps, findings).run(request.parameters.values(), invocation);
        if (settings.isPresent() && !request.onlyHere) {
            var hosts = new Hosts(request.hostList.toString(), request.hostFile);
            new LaunchChecks(settings.get(), steps, findings).run(orrery, hosts, request.parameters.values());
        }
        Diagnosis.add(findings);
        var redactor = new Redactor(invocation.environment());
        if (request.json) {
            Json.print(invocation, json -> new JsonReport(json, redactor).write(findings));
        } else {
            invocation.print(new TextReport(redactor).render(findings));
        }
        return findings.problems.isEmpty() ? 0 : ExitStatus.FAILED;
    }
}
