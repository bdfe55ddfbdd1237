package com.example.campaign;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.orrery.api.Dvm;
import io.orrery.api.DvmSpec;
import io.orrery.api.Hosts;
import io.orrery.api.Inspection;
import io.orrery.api.Job;
import io.orrery.api.JobEvent;
import io.orrery.api.JobResult;
import io.orrery.api.JobSpec;
import io.orrery.api.NodeStatus;
import io.orrery.api.Orrery;
import io.orrery.api.Output;
import io.orrery.api.Plan;
import io.orrery.api.Program;
import io.orrery.base.ProblemException;
import io.orrery.launcher.EmbeddedOrrery;
import io.orrery.launcher.Standalone;
import io.orrery.topo.Level;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;

/** A workflow manager that prints what it sees. Its argument is the vendor's bundle. */
public final class Campaign {
    public static void main(String[] arguments) throws InterruptedException {
        try (EmbeddedOrrery orrery = Standalone.start()) {
            plan(orrery);
            runOnce(orrery);
            DvmSpec spec = DvmSpec.on(Hosts.of("localhost:2"))
                    .withName("campaign")
                    .withParameter("hwloc_base_binding_policy", "none")
                    .withWarnings(warning -> say("warning", warning));
            try (Dvm dvm = orrery.start(spec)) {
                say(
                        "machines",
                        orrery.machines().size(),
                        orrery.find("campaign").orElseThrow().name());
                queue(dvm);
                failures(dvm);
                components(dvm, Path.of(arguments[0]));
                say(
                        "workers",
                        linesOf(
                                dvm,
                                Program.of(
                                        System.getProperty("java.home") + "/bin/java",
                                        "-XX:TieredStopAtLevel=1",
                                        "-cp",
                                        System.getProperty("java.class.path"),
                                        Worker.class.getName())));
            }
            say("machines", orrery.machines().size());
        }
    }

    private static void plan(Orrery orrery) {
        Plan plan = orrery.plan(JobSpec.builder()
                .program(Program.of("first").withRanks(3).withHosts(Hosts.of("a:2,b:2")))
                .program(Program.of("second").withRanks(1).withHosts(Hosts.of("b:2")))
                .parameter("hwloc_base_binding_policy", "none")
                .build());
        for (int rank = 0; rank < plan.size(); rank++) {
            Plan.Node node = plan.nodes().get(plan.nodeOf(rank));
            say(
                    "plan",
                    rank,
                    node.name(),
                    node.slots(),
                    plan.programOf(rank),
                    plan.cpusOf(rank).isEmpty(),
                    node.topology().objects(Level.CORE).isEmpty());
        }
    }

    private static void runOnce(Orrery orrery) {
        var streams = new ConcurrentSkipListMap<String, ByteArrayOutputStream>();
        var events = new CopyOnWriteArrayList<String>();
        var ended = new CompletableFuture<JobResult>();
        Job job = orrery.run(JobSpec.builder()
                .program(shell("echo $(cat) $A $B $(umask) $(ulimit -c) $PWD; printf oops >&2")
                        .withRanks(1)
                        .withVariable("A", "a"))
                .environment(Map.of("B", "b", "PATH", "/usr/bin:/bin"))
                .directory(Path.of("/usr"))
                .umask(027)
                .limit("core", 0)
                .input(new ByteArrayInputStream("input".getBytes(UTF_8)), 0)
                .output(new Output.PerRank((rank, channel) ->
                        streams.computeIfAbsent(rank + " " + channel, key -> new ByteArrayOutputStream())))
                .listener(event -> {
                    // Later releases may add kinds.
                    if (event instanceof JobEvent.Accepted accepted) {
                        events.add("accepted " + accepted.job() + " "
                                + accepted.settings().environment().get("B"));
                    } else if (event instanceof JobEvent.Placed placed) {
                        events.add("placed " + placed.plan().size());
                    } else if (event instanceof JobEvent.RankStarted started) {
                        events.add("started " + started.rank());
                    } else if (event instanceof JobEvent.RankEnded rank) {
                        events.add("exited " + rank.ending().exitCode());
                    } else if (event instanceof JobEvent.Ended last) {
                        ended.complete(last.result());
                    }
                })
                .build());
        say("run", ended.join().succeeded(), ended.join().equals(job.result().join()), events);
        streams.forEach(
                (name, bytes) -> say("stream", name, bytes.toString(UTF_8).strip()));
    }

    private static void queue(Dvm dvm) throws InterruptedException {
        var up = new CountDownLatch(2);
        Job first = dvm.submit(JobSpec.builder()
                .program(shell("echo; exec sleep 100"))
                .output(new Output.Raw((rank, channel, bytes) -> up.countDown()))
                .build());
        Job dropped = dvm.submit(JobSpec.of(Program.of("true")));
        Job last = dvm.submit(JobSpec.of(Program.of("true")));
        up.await();
        NodeStatus node = dvm.nodes().get(0);
        say("node", node.slots(), node.usedSlots(), node.unavailable());
        say("jobs", dvm.jobs().stream().map(job -> job.id() + " " + job.state()).toList());
        Inspection inspection = first.inspect().join();
        say(
                "ranks",
                inspection.ranks().stream()
                        .map(rank -> rank.rank() + " " + rank.progress())
                        .toList());
        dropped.cancel();
        say(
                "cancelled",
                dropped.result().join().status(),
                dropped.result().join().ranks());
        dvm.attach(first.id()).orElseThrow().signal(1, 9);
        say(
                "killed",
                first.result().join().status(),
                first.result().join().ranks().get(1).signal());
        var heard = new CompletableFuture<JobEvent>();
        last.result().join();
        last.listen(heard::complete);
        say(
                "last",
                heard.join() instanceof JobEvent.Ended,
                last.status().state(),
                last.status().command(),
                last.status().size());
    }

    private static void failures(Dvm dvm) {
        JobResult failed =
                dvm.submit(JobSpec.of(shell("exit 7").withRanks(1))).result().join();
        say("failed", failed.status(), failed.failure().orElseThrow().render().startsWith("orrery: error: "));
        Job slow = dvm.submit(JobSpec.builder()
                .program(Program.of("sleep", "100"))
                .timeout(Duration.ofMillis(100))
                .build());
        say("timed out", slow.result().join().status(), slow.status().state());
        try {
            dvm.submit(JobSpec.of(Program.of("true").withRanks(3)));
        } catch (ProblemException refusal) {
            say("refused", !refusal.problem().remedy().isEmpty());
        }
    }

    private static void components(Dvm dvm, Path bundle) {
        Program show = shell("echo ${FABRIC-none}").withParameter("fabric_lanes", "4");
        dvm.install(bundle);
        say(
                "installed",
                dvm.components().stream()
                        .filter(component -> component.name().startsWith("fabric"))
                        .map(component -> component.framework() + ":" + component.name() + " " + component.version())
                        .sorted()
                        .toList());
        say("with", linesOf(dvm, show));
        dvm.remove("wireup:fabric");
        say("without", linesOf(dvm, shell("echo ${FABRIC-none}")));
    }

    private static List<String> linesOf(Dvm dvm, Program program) {
        var out = new ByteArrayOutputStream();
        JobSpec job = JobSpec.builder()
                .program(program)
                .output(new Output.Merged(out, System.err, false))
                .build();
        dvm.submit(job).result().join().failure().ifPresent(problem -> say("unexpected", problem.summary()));
        return out.toString(UTF_8).lines().sorted().toList();
    }

    private static Program shell(String script) {
        return Program.of("sh", "-c", script);
    }

    private static void say(String what, Object... values) {
        System.out.println(what + " " + List.of(values));
    }
}
