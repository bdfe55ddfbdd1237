package io.orrery.api;

import static java.util.Objects.requireNonNull;

import io.orrery.base.RawText;
import io.orrery.support.VariableNames;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Consumer;

/** What a virtual machine is made from. Immutable: each {@code with} method returns a copy. */
public final class DvmSpec {
    private final String name;
    private final Hosts hosts;
    private final Map<String, String> parameters;
    private final Map<String, String> environment;
    private final Path directory;
    private final Consumer<String> warnings;
    private final boolean commands;

    private DvmSpec(
            String name,
            Hosts hosts,
            Map<String, String> parameters,
            Map<String, String> environment,
            Path directory,
            Consumer<String> warnings,
            boolean commands) {
        this.commands = commands;
        this.name = requireNonNull(name, "name");
        this.hosts = requireNonNull(hosts, "hosts");
        this.parameters = parameters;
        this.environment = environment;
        this.directory = directory;
        this.warnings = requireNonNull(warnings, "receiver");
    }

    /**
     * Returns a machine in this process's environment and directory, that logs its warnings.
     *
     * @param hosts {@link Hosts#ANY} for the scheduler's allocation, or else this machine
     */
    public static DvmSpec on(Hosts hosts) {
        return new DvmSpec(
                "",
                hosts,
                Map.of(),
                System.getenv(),
                Path.of("").toAbsolutePath(),
                warning -> System.getLogger("io.orrery").log(System.Logger.Level.WARNING, warning),
                false);
    }

    /** Sets the name by which {@link Orrery#find} finds it. */
    public DvmSpec withName(String newName) {
        return new DvmSpec(newName, hosts, parameters, environment, directory, warnings, commands);
    }

    /** Adds an MCA variable, which is also a default for its jobs. */
    public DvmSpec withParameter(String variable, String value) {
        return new DvmSpec(
                name, hosts, Program.plus(parameters, variable, value), environment, directory, warnings, commands);
    }

    /** Records the jobs and their ends in this file, and goes on from what it holds. It sets {@code orte_journal}. */
    public DvmSpec withJournal(Path file) {
        return withParameter(VariableNames.ORTE_JOURNAL, RawText.of(file));
    }

    /** Replaces the environment in which it seeks its allocation and its variables. Jobs have their own. */
    public DvmSpec withEnvironment(Map<String, String> variables) {
        return new DvmSpec(name, hosts, parameters, Map.copyOf(variables), directory, warnings, commands);
    }

    /** Sets where the names of its files start from. */
    public DvmSpec withDirectory(Path path) {
        return new DvmSpec(name, hosts, parameters, environment, path.toAbsolutePath(), warnings, commands);
    }

    /** Sets what is told of things that are wrong but do not stop the machine. It must not block. */
    public DvmSpec withWarnings(Consumer<String> receiver) {
        return new DvmSpec(name, hosts, parameters, environment, directory, receiver, commands);
    }

    /**
     * Opens it to this user's commands, such as {@code orrery ps} and {@code orrery submit}, and to {@link Orrery#connect}. They find it by its name, as they
     * find one that {@code orrery dvm start} has started, and {@code orrery dvm stop} closes it. Without a name it takes that in its environment's
     * {@code ORRERY_DVM}, or else {@code default}.
     */
    public DvmSpec withCommands(boolean open) {
        return new DvmSpec(name, hosts, parameters, environment, directory, warnings, open);
    }

    public boolean takesCommands() {
        return commands;
    }

    public String name() {
        return name;
    }

    public Hosts hosts() {
        return hosts;
    }

    public Map<String, String> parameters() {
        return parameters;
    }

    public Map<String, String> environment() {
        return environment;
    }

    public Path directory() {
        return directory;
    }

    public Consumer<String> warnings() {
        return warnings;
    }
}
