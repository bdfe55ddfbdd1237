package io.orrery.testkit;

import io.orrery.api.Dvm;
import io.orrery.api.Job;
import io.orrery.api.JobResult;
import io.orrery.base.ProblemException;
import io.orrery.mca.Selection;
import io.orrery.mca.Settings;
import io.orrery.plm.DaemonLauncher;
import io.orrery.plm.Step;
import io.orrery.ras.AllocationSource;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** What every plm component must do. Its commands are first looked at, and then start real daemons. */
final class PlmContract {
    private static final String DAEMON = "/opt/orrery/bin/orrery";

    private PlmContract() {}

    static void check(DaemonLauncher component, Subject subject, Verdicts verdicts) {
        if (subject.hosts().isEmpty()) {
            throw new ProblemException(
                    "the check of plm needs nodes to start daemons on", "", "name two or more with --host");
        }
        List<DaemonLauncher.Target> targets = Stream.of(subject.hosts().split(","))
                .map(host -> new DaemonLauncher.Target(host.replaceFirst(":\\d+$", ""), ""))
                .distinct()
                .toList();
        Settings settings = subject.settings();
        int allocated;
        try (Selection<AllocationSource> ras =
                subject.orrery().selector().select(AllocationSource.FRAMEWORK, settings)) {
            allocated = ras.winners().isEmpty()
                    ? 0
                    : ras.winners().get(0).get().allocation(settings).slots().size();
        }
        checkSteps(
                component,
                new DaemonLauncher.Request(targets, allocated, List.of(DAEMON, "daemon"), Map.of(), settings),
                verdicts);
        verdicts.check("each node gets a daemon that runs ranks, and reports how they end", () -> {
            // Otherwise the head would serve its own node, without the component.
            try (Dvm dvm = subject.with("ras_base_launch_orted_on_hn", "1").startDvm()) {
                Job job = dvm.submit(Subject.shell(targets.size(), "true").build());
                Subject.requireStatus(0, job);
                Verdicts.requireEqual(
                        (long) targets.size(),
                        job.result().join().ranks().stream()
                                .map(JobResult.RankEnding::host)
                                .distinct()
                                .count());
                Subject.requireStatus(
                        3, dvm.submit(Subject.shell(targets.size(), "exit 3").build()));
            }
        });
    }

    static void checkSteps(DaemonLauncher component, DaemonLauncher.Request request, Verdicts verdicts) {
        verdicts.check(
                "its steps have each target once",
                () -> Verdicts.requireEqual(
                        hostsOf(request.targets().stream()),
                        hostsOf(component.steps(request).stream().flatMap(step -> step.targets().stream()))));
        verdicts.check("each step starts with the full path of a program, and has the daemon's command", () -> {
            for (Step step : component.steps(request)) {
                Path program = Path.of(step.command().get(0));
                Verdicts.require(program.isAbsolute() && Files.isExecutable(program), program + " is not one");
                Verdicts.require(
                        String.join(" ", step.command())
                                .contains(request.daemon().get(0)),
                        step.command() + " lacks it");
            }
        });
        verdicts.check("daemons that share a step can tell which they are", () -> {
            for (Step step : component.steps(request)) {
                Verdicts.require(
                        step.targets().size() < 2 || !step.indexVariable().isEmpty(),
                        "a step for several has no indexVariable");
            }
        });
        verdicts.check("an ordinary line of output is not taken for a daemon's end", () -> {
            for (Step step : component.steps(request)) {
                for (String line : List.of("", "Welcome to the cluster")) {
                    Verdicts.require(!step.reportsExit().test(line), "'" + line + "' is");
                }
            }
        });
        verdicts.check(
                "at least one step may start at a time",
                () -> Verdicts.require(component.concurrency(request.settings()) >= 1, "its concurrency is below 1"));
    }

    private static List<String> hostsOf(Stream<DaemonLauncher.Target> targets) {
        return targets.map(DaemonLauncher.Target::host).sorted().toList();
    }
}
