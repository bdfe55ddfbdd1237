package io.orrery.api;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;

/**
 * What a virtual machine is made from.
 *
 * @param hosts its nodes; with none, this machine
 * @param parameters MCA variables by name, which are also its jobs' defaults
 * @param warnings receives what is wrong but does not stop the machine
 */
public record DvmSpec(
        Hosts hosts,
        Map<String, String> parameters,
        Map<String, String> environment,
        Path directory,
        Consumer<String> warnings) {
    public DvmSpec {
        parameters = Map.copyOf(parameters);
        environment = Map.copyOf(environment);
        directory = directory.toAbsolutePath();
    }

    /** Returns a machine on these hosts, in this process's environment and directory, that logs its warnings. */
    public static DvmSpec on(Hosts hosts) {
        return new DvmSpec(
                hosts,
                Map.of(),
                System.getenv(),
                Path.of(""),
                warning -> System.getLogger("io.orrery").log(System.Logger.Level.WARNING, warning));
    }

    /** Returns this description with one more MCA variable. */
    public DvmSpec withParameter(String name, String value) {
        var more = new HashMap<>(parameters);
        more.put(name, value);
        return new DvmSpec(hosts, more, environment, directory, warnings);
    }
}
