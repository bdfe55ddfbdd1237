package io.orrery.testkit;

import io.orrery.api.Dvm;
import io.orrery.api.DvmSpec;
import io.orrery.api.Hosts;
import io.orrery.api.Job;
import io.orrery.api.JobResult;
import io.orrery.api.JobSpec;
import io.orrery.api.Program;
import io.orrery.launcher.EmbeddedOrrery;
import io.orrery.mca.Framework;
import io.orrery.mca.Offer;
import io.orrery.mca.Selection;
import io.orrery.mca.Settings;
import io.orrery.support.VariableNames;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/**
 * The component under test, and the run-time around it.
 *
 * @param hosts as for {@code --host}; empty for the allocation, or else this machine
 * @param parameters the user's variables, and the selection list that names the component
 */
record Subject(EmbeddedOrrery orrery, String hosts, Map<String, String> parameters) {
    Settings settings() {
        return settings(parameters, System.getenv());
    }

    /** The warnings are those of {@link #startDvm} again, or are about values that a contract has made up. */
    Settings settings(Map<String, String> given, Map<String, String> environment) {
        return orrery.selector().settings(given, environment, Path.of("").toAbsolutePath(), warning -> {});
    }

    /** Returns the component's answer to the selector. */
    Offer offer(Framework<?> framework, Settings settings) {
        try (Selection<?> selection = orrery.selector().select(framework, settings)) {
            return selection.answers().stream()
                    .filter(answer -> answer.component().equals(parameters.get(framework.name())))
                    .findAny()
                    .orElseThrow()
                    .offer();
        }
    }

    Subject with(String variable, String value) {
        var more = new HashMap<>(parameters);
        more.put(variable, value);
        return new Subject(orrery, hosts, more);
    }

    Dvm startDvm() {
        DvmSpec spec = DvmSpec.on(Hosts.of(hosts)).withWarnings(warning -> System.err.println("warning: " + warning));
        for (Map.Entry<String, String> parameter : parameters.entrySet()) {
            spec = spec.withParameter(parameter.getKey(), parameter.getValue());
        }
        return orrery.start(spec);
    }

    /** Returns a job whose ranks run a shell script. They are spread over the nodes, however few slots those have. */
    static JobSpec.Builder shell(int ranks, String script) {
        return JobSpec.builder()
                .program(Program.of("sh", "-c", script).withRanks(ranks))
                .parameter(VariableNames.RMAPS_BASE_OVERSUBSCRIBE, "1")
                .parameter(VariableNames.RMAPS_BASE_MAPPING_POLICY, "node")
                .timeout(Duration.ofMinutes(1));
    }

    static void requireStatus(int wanted, Job job) {
        JobResult result = job.result().join();
        Verdicts.require(
                result.status() == wanted,
                "wanted status " + wanted + ", and got " + result.status()
                        + result.failure()
                                .map(problem -> ": " + problem.summary())
                                .orElse(""));
    }
}
