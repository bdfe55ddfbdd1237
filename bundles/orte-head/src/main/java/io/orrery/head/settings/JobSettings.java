package io.orrery.head.settings;

import io.orrery.api.JobSpec;
import io.orrery.api.Program;
import io.orrery.base.ProblemException;
import io.orrery.base.RawText;
import io.orrery.daemon.Topologies;
import io.orrery.headline.Headline;
import io.orrery.mca.Selector;
import io.orrery.mca.Settings;
import io.orrery.mca.Variable;
import io.orrery.placement.Request;
import io.orrery.placement.policy.Policy;
import io.orrery.protocol.Launch;
import io.orrery.protocol.Recovery;
import io.orrery.support.Advice;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A job's variables, what each of its programs adds to its ranks' environment, and where it asks to run.
 *
 * @param commands one for each program
 * @param readAt when the reading began, as by {@link System#nanoTime}
 */
public record JobSettings(Settings settings, List<Launch.Command> commands, Request request, long readAt) {
    public static final Variable<String> FORWARDED = Variable.string(
            "orte_forward_envars", "Entries VAR or VAR=VALUE, separated by commas, that all ranks get as by -x");
    /** A run whose id is not its job's sets it. */
    public static final String JOB_VARIABLE = "ORRERY_JOB";

    private static final String OPEN_MPI_PREFIX = "OMPI_MCA_";

    /** @param defaults null for a job that has a virtual machine of its own */
    public static JobSettings of(
            JobSpec spec, @Nullable JobDefaults defaults, Selector selector, Consumer<String> owner) {
        long readAt = System.nanoTime();
        Advice advice = Advice.of(spec.parameters());
        Consumer<String> warnings = warning -> owner.accept(advice.reword(warning));
        var shared = new LinkedHashMap<>(defaults == null ? Map.<String, String>of() : defaults.parameters());
        Policy.removeOverruled(shared, spec.parameters());
        shared.putAll(spec.parameters());
        var all = new LinkedHashMap<>(shared);
        for (Program program : spec.programs()) {
            all.putAll(program.parameters());
        }
        if (defaults != null) {
            defaults.enforce(all, warnings);
        }
        Settings settings = selector.settings(all, withTruePwd(spec), spec.directory(), warnings);
        Recovery.warnIfImplied(settings);
        PointlessVariables.warn(settings);
        Map<String, String> forwarded = forwarded(settings);

        var commands = new ArrayList<Launch.Command>();
        for (Program program : spec.programs()) {
            var variables = new LinkedHashMap<>(settings.exports());
            variables.putAll(forwarded);
            for (String name : all.keySet()) {
                String own = program.parameters().getOrDefault(name, shared.get(name));
                // Only the names that are not Orrery's are exported, and only those can differ between programs.
                if (variables.remove(OPEN_MPI_PREFIX + name) == null) {
                    requireAgreement(
                            name,
                            program.parameters()
                                    .getOrDefault(name, spec.parameters().get(name)),
                            lastGiven(spec, name));
                } else if (own != null) {
                    variables.put(OPEN_MPI_PREFIX + name, own);
                }
            }
            variables.putAll(program.variables());
            commands.add(new Launch.Command(program.command(), variables, program.directory()));
        }
        Policy policy = Policy.of(settings, commands.get(0).variables(), defaults != null);
        return new JobSettings(
                policy.needsDevices() && defaults == null ? settings.with(Topologies.FIND_DEVICES, true) : settings,
                commands,
                new HostLists(settings).request(spec.programs(), policy),
                readAt);
    }

    /** Returns the job's environment, in which PWD, if it is set, leads to the job's directory. That is not touched, since it may be on a dead mount. */
    private static Map<String, String> withTruePwd(JobSpec spec) {
        String given = spec.environment().get("PWD");
        if (given == null
                || (given.startsWith("/") && leadsTo(RawText.resolve(spec.directory(), given), spec.directory()))) {
            return spec.environment();
        }
        var corrected = new LinkedHashMap<>(spec.environment());
        corrected.put("PWD", RawText.of(spec.directory()));
        return corrected;
    }

    private static boolean leadsTo(Path path, Path directory) {
        try {
            return path.equals(directory) || path.toRealPath().equals(directory);
        } catch (IOException gone) {
            return false;
        }
    }

    private static @Nullable String lastGiven(JobSpec spec, String name) {
        String value = spec.parameters().get(name);
        for (Program program : spec.programs()) {
            value = program.parameters().getOrDefault(name, value);
        }
        return value;
    }

    private static Map<String, String> forwarded(Settings settings) {
        var variables = new LinkedHashMap<String, String>();
        for (String entry : settings.get(FORWARDED).split(",")) {
            String[] parts = entry.strip().split("=", 2);
            String value = parts.length == 2 ? parts[1] : settings.environment().get(parts[0]);
            if (value != null && !parts[0].isEmpty()) {
                variables.put(parts[0], value);
            } else if (!entry.isBlank()) {
                settings.warn("cannot export " + entry + " to the ranks: it is not set");
            }
        }
        return variables;
    }

    /** Returns it for one run, whose variables beat the user's. */
    public JobSettings forRun(Map<String, String> variablesOfRun) {
        var extended = new ArrayList<Launch.Command>();
        for (Launch.Command command : commands) {
            var variables = new LinkedHashMap<>(command.variables());
            variables.putAll(variablesOfRun);
            extended.add(new Launch.Command(command.arguments(), variables, command.directory()));
        }
        return new JobSettings(settings, extended, request, readAt);
    }

    /** Returns the commands with more variables, which the user's own beat. */
    public List<Launch.Command> commandsWith(Map<String, String> defaults) {
        var extended = new ArrayList<Launch.Command>();
        for (Launch.Command command : commands) {
            var variables = new LinkedHashMap<>(defaults);
            variables.putAll(command.variables());
            extended.add(new Launch.Command(command.arguments(), variables, command.directory()));
        }
        return extended;
    }

    private static void requireAgreement(String name, @Nullable String one, @Nullable String other) {
        if (one != null && !one.equals(other)) {
            throw new ProblemException(
                    Headline.GIVEN_TWICE.with(name),
                    "it is both '" + one + "' and '" + other + "', and it applies to the whole job",
                    "give it once");
        }
    }
}
