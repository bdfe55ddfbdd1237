package io.orrery.cli;

import io.orrery.api.Hosts;
import io.orrery.api.JobSpec;
import io.orrery.api.Program;
import io.orrery.command.Invocation;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.StringJoiner;

/** What the options of {@code run} have said so far. */
final class JobLine {
    /** The options of one program, between two colons. */
    static final class Part {
        final Parameters parameters = new Parameters();
        final Map<String, String> variables = new LinkedHashMap<>();
        final StringJoiner hostList = new StringJoiner(",");
        int ranks;
        String directory = "";
        String hostFile = "";
    }

    final Invocation invocation;
    final Parameters parameters = new Parameters();
    final List<Program> programs = new ArrayList<>();
    Part part = new Part();
    OptionalInt inputRank = OptionalInt.of(0);
    Duration timeout = Duration.ZERO;
    String appFile = "";
    boolean help;

    JobLine(Invocation invocation) {
        this.invocation = invocation;
    }

    void export(String entry) {
        int equals = entry.indexOf('=');
        if (equals == 0 || entry.isEmpty() || entry.startsWith("-")) {
            throw new IllegalArgumentException("'" + entry + "' does not start with a variable's name");
        }
        String value = equals > 0
                ? entry.substring(equals + 1)
                : invocation.environment().get(entry);
        if (value == null) {
            invocation.warn("-x " + entry + " exports nothing: it is not set");
        } else {
            part.variables.put(equals > 0 ? entry.substring(0, equals) : entry, value);
        }
    }

    /** Ends the current part with its command. What the defaults say applies where the part is silent; their
     * host list only once, because mentions add up. */
    void addProgram(List<String> command, Part defaults) {
        Program program = Program.of(command)
                .withRanks(part.ranks != 0 ? part.ranks : defaults.ranks)
                .withDirectory(either(part.directory, defaults.directory))
                .withHosts(new Hosts(
                        either(part.hostList.toString(), programs.isEmpty() ? defaults.hostList.toString() : ""),
                        either(part.hostFile, defaults.hostFile)));
        for (Part source : List.of(defaults, part)) {
            for (Map.Entry<String, String> variable : source.variables.entrySet()) {
                program = program.withVariable(variable.getKey(), variable.getValue());
            }
            for (Map.Entry<String, String> parameter :
                    source.parameters.values().entrySet()) {
                program = program.withParameter(parameter.getKey(), parameter.getValue());
            }
        }
        programs.add(program);
        part = new Part();
    }

    private static String either(String own, String fallback) {
        return own.isEmpty() ? fallback : own;
    }

    /** Returns the job, without its output and its listener. */
    JobSpec.Builder toJob() {
        JobSpec.Builder job =
                JobSpec.builder().environment(invocation.environment()).directory(invocation.directory());
        for (Program program : programs) {
            job.program(program);
        }
        for (Map.Entry<String, String> parameter : parameters.values().entrySet()) {
            job.parameter(parameter.getKey(), parameter.getValue());
        }
        if (inputRank.isPresent()) {
            job.input(invocation.in(), inputRank.getAsInt());
        }
        return timeout.isZero() ? job : job.timeout(timeout);
    }
}
