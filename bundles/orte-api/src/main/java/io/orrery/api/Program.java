package io.orrery.api;

import static java.util.Objects.requireNonNull;

import io.orrery.support.json.JsonObject;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One program of a job, and how many ranks run it. Immutable: each {@code with} method returns a copy. */
public final class Program {
    private final List<String> command;
    private final int ranks;
    private final Map<String, String> variables;
    private final Map<String, String> parameters;
    private final String directory;
    private final Hosts hosts;

    private Program(
            List<String> command,
            int ranks,
            Map<String, String> variables,
            Map<String, String> parameters,
            String directory,
            Hosts hosts) {
        this.command = command;
        this.ranks = ranks;
        this.variables = variables;
        this.parameters = parameters;
        this.directory = directory;
        this.hosts = requireNonNull(hosts, "hosts");
    }

    /** Returns a program that fills every slot. A bare name is sought on the rank's PATH, then in its directory. */
    public static Program of(String... command) {
        return of(List.of(command));
    }

    /** As {@link #of(String...)}. */
    public static Program of(List<String> command) {
        if (command.isEmpty()) {
            throw new IllegalArgumentException("a program needs a command");
        }
        command.forEach(Program::requireNoNul);
        return new Program(List.copyOf(command), 0, Map.of(), Map.of(), "", Hosts.ANY);
    }

    /** Sets the number of ranks; 0 fills every slot. */
    public Program withRanks(int count) {
        if (count < 0) {
            throw new IllegalArgumentException("a program cannot have " + count + " ranks");
        }
        return new Program(command, count, variables, parameters, directory, hosts);
    }

    /** Adds an environment variable, as {@code -x} does. */
    public Program withVariable(String name, String value) {
        return new Program(command, ranks, plus(variables, name, value), parameters, directory, hosts);
    }

    /** Adds an MCA variable for this program's MPI. One of Orrery's own applies to the whole job. */
    public Program withParameter(String name, String value) {
        return new Program(command, ranks, variables, plus(parameters, name, value), directory, hosts);
    }

    /** Sets the working directory. A relative one starts from the job's. */
    public Program withDirectory(String path) {
        requireNoNul(path);
        return new Program(command, ranks, variables, parameters, path, hosts);
    }

    public Program withHosts(Hosts where) {
        return new Program(command, ranks, variables, parameters, directory, where);
    }

    public List<String> command() {
        return command;
    }

    public int ranks() {
        return ranks;
    }

    public Map<String, String> variables() {
        return variables;
    }

    public Map<String, String> parameters() {
        return parameters;
    }

    /** Returns the working directory; empty for the job's. */
    public String directory() {
        return directory;
    }

    public Hosts hosts() {
        return hosts;
    }

    /** Returns a builder that starts from this program. */
    public Builder toBuilder() {
        return new Builder(this);
    }

    /** Returns it as one line of JSON. */
    public String toJson() {
        return SpecJson.write(this).toString();
    }

    /**
     * Reads what {@link #toJson} has written. Only {@code command} is needed.
     *
     * @throws IllegalArgumentException with what is wrong
     */
    public static Program fromJson(String json) {
        return SpecJson.readProgram(JsonObject.parse(json));
    }

    private List<Object> parts() {
        return List.of(command, ranks, variables, parameters, directory, hosts);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Program program && parts().equals(program.parts());
    }

    @Override
    public int hashCode() {
        return parts().hashCode();
    }

    @Override
    public String toString() {
        return String.join(" ", command);
    }

    /** Changes several parts of a program. Each method is as the {@code with} method of that name. */
    public static final class Builder {
        private Program program;

        private Builder(Program program) {
            this.program = program;
        }

        /** Replaces the command and its arguments. */
        public Builder command(List<String> command) {
            program = new Program(
                    of(command).command,
                    program.ranks,
                    program.variables,
                    program.parameters,
                    program.directory,
                    program.hosts);
            return this;
        }

        public Builder ranks(int count) {
            program = program.withRanks(count);
            return this;
        }

        public Builder variable(String name, String value) {
            program = program.withVariable(name, value);
            return this;
        }

        public Builder parameter(String name, String value) {
            program = program.withParameter(name, value);
            return this;
        }

        public Builder directory(String path) {
            program = program.withDirectory(path);
            return this;
        }

        public Builder hosts(Hosts where) {
            program = program.withHosts(where);
            return this;
        }

        public Program build() {
            return program;
        }
    }

    static Map<String, String> plus(Map<String, String> map, String name, String value) {
        if (name.isEmpty() || name.contains("=")) {
            throw new IllegalArgumentException("'" + name + "' is not a variable's name");
        }
        requireNoNul(name + requireNonNull(value, name));
        var more = new LinkedHashMap<>(map);
        more.put(name, value);
        return Collections.unmodifiableMap(more);
    }

    private static void requireNoNul(String text) {
        if (text.indexOf('\0') >= 0) {
            throw new IllegalArgumentException("Linux cannot pass a NUL byte to a program");
        }
    }
}
