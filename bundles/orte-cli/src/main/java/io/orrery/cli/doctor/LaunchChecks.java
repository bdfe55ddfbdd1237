package io.orrery.cli.doctor;

import io.orrery.api.Dvm;
import io.orrery.api.DvmSpec;
import io.orrery.api.Hosts;
import io.orrery.api.JobSpec;
import io.orrery.api.NodeStatus;
import io.orrery.api.Orrery;
import io.orrery.api.Program;
import io.orrery.base.RawText;
import io.orrery.linux.process.ThisProcess;
import io.orrery.mca.Settings;
import io.orrery.mca.Variable;
import io.orrery.support.Advice;
import io.orrery.support.NodeList;
import io.orrery.support.Timeouts;
import io.orrery.support.VariableNames;
import io.orrery.wireup.Wireup;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The steps that start a virtual machine, and run jobs on all of its nodes. */
record LaunchChecks(Settings settings, Steps steps, Findings findings) {
    private static final Variable<String> PREFIX = Variable.string(VariableNames.ORTE_PREFIX, "");
    private static final int LEAST_HEARTBEAT_SECONDS = 5;

    /** A wireup component, and the pmix component with which {@code orrery probe} speaks to it. */
    private record Protocol(String wireup, String client, String spokenBy) {}

    private static final List<Protocol> PROTOCOLS = List.of(
            new Protocol("native", "native", "Java ranks"),
            new Protocol("pmi", "simple", "MPICH and Intel MPI"),
            new Protocol("pmix", "ext", "Open MPI"));

    void run(Orrery orrery, Hosts hosts, Map<String, String> parameters) {
        Optional<Dvm> started = steps.run("start the daemons", () -> orrery.start(specOf(hosts, parameters)));
        if (started.isEmpty()) {
            return;
        }
        Dvm dvm = started.get();
        List<NodeStatus> nodes = dvm.nodes();
        if (launch(dvm) && survey(dvm, nodes)) {
            PROTOCOLS.forEach(protocol -> findings.wireups.add(exchange(dvm, protocol, nodes.size())));
            findings.wireups.add(crayTrial());
        }
        if (findings.nodes.isEmpty()) {
            nodes.forEach(node -> findings.nodes.add(new Findings.Node(node.name(), node.slots(), Optional.empty())));
        }
        steps.run("stop the daemons", () -> {
            dvm.close();
            return dvm;
        });
    }

    private DvmSpec specOf(Hosts hosts, Map<String, String> parameters) {
        var all = new LinkedHashMap<>(parameters);
        if (!settings.isSet(Timeouts.HEARTBEAT_SECONDS)) {
            // A launch fails after twice this time. That must come before the step's own limit, or the report could not
            // quote what ssh or srun has said.
            all.put(
                    Timeouts.HEARTBEAT_SECONDS.name(),
                    Long.toString(Math.max(LEAST_HEARTBEAT_SECONDS, steps.limit.toSeconds() * 2 / 5)));
        }
        DvmSpec spec = DvmSpec.on(hosts)
                .withEnvironment(settings.environment())
                .withDirectory(settings.directory())
                .withParameter(Advice.VARIABLE.name(), "true")
                .withWarnings(findings.warnings::add);
        for (Map.Entry<String, String> parameter : all.entrySet()) {
            spec = spec.withParameter(parameter.getKey(), parameter.getValue());
        }
        return spec;
    }

    /** Runs a program that does nothing, so that the timings are those of the launch alone. */
    private boolean launch(Dvm dvm) {
        Optional<TrialJob> job = runJob("launch on each node", dvm, Program.of("/bin/sh", "-c", ":"), 1);
        job.ifPresent(ended -> findings.timings.addAll(ended.timings()));
        return job.filter(TrialJob::succeeded).isPresent();
    }

    private boolean survey(Dvm dvm, List<NodeStatus> nodes) {
        String first = NodeList.isLoopback(nodes.get(0).name())
                ? ThisProcess.hostName()
                : nodes.get(0).name();
        Optional<TrialJob> job = runJob("describe each node", dvm, orrery(DoctorCommand.WORD, "--as-node", first), 1);
        Map<String, String> printed = job.map(TrialJob::outputByHost).orElse(Map.of());
        for (NodeStatus node : nodes) {
            if (printed.containsKey(node.name()) || node.unavailable().isEmpty()) {
                findings.nodes.add(new Findings.Node(
                        node.name(), node.slots(), MachineFacts.parse(printed.getOrDefault(node.name(), ""))));
            }
        }
        return job.filter(TrialJob::succeeded).isPresent();
    }

    private Findings.Trial exchange(Dvm dvm, Protocol protocol, int nodes) {
        String name = protocol.wireup();
        Optional<String> refusal = findings.refusalOf(Wireup.FRAMEWORK.name(), name);
        if (refusal.isPresent()) {
            return new Findings.Trial(name, Findings.Outcome.SKIPPED, refusal.get());
        }
        List<String> lacking =
                findings.nodesBy(facts -> facts.library(SharedLibraries.PMIX)).get(MachineFacts.NONE);
        if (name.equals("pmix") && lacking != null) {
            return new Findings.Trial(
                    name,
                    Findings.Outcome.SKIPPED,
                    SharedLibraries.PMIX + " is not on the library path of " + NodeList.abridge(lacking)
                            + "; only Open MPI needs it");
        }
        int perNode = nodes == 1 ? 2 : 1;
        return runJob("wire up through " + name, dvm, orrery("probe", "--mca", "pmix", protocol.client()), perNode)
                .filter(TrialJob::succeeded)
                .map(job -> new Findings.Trial(
                        name,
                        Findings.Outcome.PASSED,
                        job.size() + " ranks exchanged data, as " + protocol.spokenBy() + " would"))
                .orElse(new Findings.Trial(name, Findings.Outcome.FAILED, "see what to fix"));
    }

    /** Runs no job: the ranks that described the nodes have already said whether they got Cray's file and ports. */
    private Findings.Trial crayTrial() {
        Map<String, List<String>> given = findings.nodesBy(facts -> facts.fact(MachineFacts.APINFO));
        if (!given.containsKey(MachineFacts.NONE)) {
            return new Findings.Trial(
                    "pals", Findings.Outcome.PASSED, "each node has its file and ports. Cray MPICH itself was not run");
        }
        return given.size() == 1
                ? new Findings.Trial(
                        "pals",
                        Findings.Outcome.SKIPPED,
                        findings.refusalOf(Wireup.FRAMEWORK.name(), "pals").orElse("no node has libpals"))
                : new Findings.Trial("pals", Findings.Outcome.FAILED, "see what to fix");
    }

    private Program orrery(String... words) {
        String prefix = settings.get(PREFIX);
        var command = new ArrayList<>(List.of(words));
        String home =
                prefix.isEmpty() ? settings.installation().map(RawText::of).orElse("") : prefix;
        // A node runs the installation at --prefix if it has one there, and otherwise that at this machine's path.
        command.addAll(
                0,
                List.of(
                        "/bin/sh",
                        "-c",
                        "h=$0; [ -x \"$h/libexec/orrery\" ] || h=$1; shift; exec \"$h/libexec/orrery\" \"$@\"",
                        home,
                        settings.installation().map(RawText::of).orElse(home)));
        return Program.of(command).withVariable("ORRERY_JAVA_HINT", System.getProperty("java.home"));
    }

    private Optional<TrialJob> runJob(String phase, Dvm dvm, Program program, int perNode) {
        JobSpec.Builder spec = JobSpec.builder()
                .program(program)
                .environment(settings.environment())
                .directory(settings.directory())
                .timeout(steps.limit)
                .parameter(Advice.VARIABLE.name(), "true")
                .parameter(VariableNames.RMAPS_BASE_MAPPING_POLICY, "ppr:" + perNode + ":node:oversubscribe")
                .parameter(VariableNames.HWLOC_BASE_BINDING_POLICY, "none");
        Optional<TrialJob> job = steps.run(phase, () -> new TrialJob(dvm, spec, findings.warnings::add));
        job.flatMap(ended -> ended.failure(phase)).ifPresent(findings.problems::add);
        return job;
    }
}
