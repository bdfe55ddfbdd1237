package io.orrery.head;

import io.orrery.api.JobSpec;
import io.orrery.api.Program;
import io.orrery.base.ProblemException;
import io.orrery.daemon.Launch;
import io.orrery.mca.Selector;
import io.orrery.mca.Settings;
import io.orrery.placement.Request;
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
 */
record JobSettings(Settings settings, List<Launch.Command> commands, Request request) {
    private static final String OPEN_MPI_PREFIX = "OMPI_MCA_";

    /** @param defaults the virtual machine's parameters */
    static JobSettings of(JobSpec spec, Map<String, String> defaults, Selector selector, Consumer<String> warnings) {
        var shared = new LinkedHashMap<>(defaults);
        shared.putAll(spec.parameters());
        var all = new LinkedHashMap<>(shared);
        for (Program program : spec.programs()) {
            all.putAll(program.parameters());
        }
        Settings settings = selector.settings(all, spec.environment(), spec.directory(), warnings);

        var commands = new ArrayList<Launch.Command>();
        for (Program program : spec.programs()) {
            var variables = new LinkedHashMap<>(settings.exports());
            for (Map.Entry<String, String> parameter : all.entrySet()) {
                String name = parameter.getKey();
                String own = program.parameters().getOrDefault(name, shared.get(name));
                // Only the names that are not Orrery's are exported, and only those can differ between programs.
                if (variables.remove(OPEN_MPI_PREFIX + name) == null) {
                    requireAgreement(
                            name,
                            program.parameters()
                                    .getOrDefault(name, spec.parameters().get(name)),
                            parameter.getValue());
                } else if (own != null) {
                    variables.put(OPEN_MPI_PREFIX + name, own);
                }
            }
            variables.putAll(program.variables());
            commands.add(new Launch.Command(program.command(), variables, program.directory()));
        }
        return new JobSettings(settings, commands, new HostLists(settings).request(spec));
    }

    /** Returns the commands with more variables, which the user's own beat. */
    List<Launch.Command> commandsWith(Map<String, String> defaults) {
        var extended = new ArrayList<Launch.Command>();
        for (Launch.Command command : commands) {
            var variables = new LinkedHashMap<>(defaults);
            variables.putAll(command.variables());
            extended.add(new Launch.Command(command.arguments(), variables, command.directory()));
        }
        return extended;
    }

    private static void requireAgreement(String name, @Nullable String one, String other) {
        if (one != null && !one.equals(other)) {
            throw new ProblemException(
                    name + " is given twice",
                    "it is both '" + one + "' and '" + other + "', and it applies to the whole job",
                    "give it once");
        }
    }
}
