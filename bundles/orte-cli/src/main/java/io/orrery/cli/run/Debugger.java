package io.orrery.cli.run;

import io.orrery.api.Program;
import io.orrery.base.ProblemException;
import io.orrery.base.RawText;
import io.orrery.cli.jobline.JobLine;
import io.orrery.command.Invocation;
import io.orrery.linux.SystemError;
import io.orrery.linux.process.Spawn;
import io.orrery.mca.Selector;
import io.orrery.mca.Settings;
import io.orrery.mca.ValueType;
import io.orrery.mca.Variable;
import io.orrery.support.Dialect;
import io.orrery.support.Programs;
import io.orrery.support.Reasons;
import io.orrery.support.TextFile;
import io.orrery.support.VariableNames;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;

/** Hands the command line to a parallel debugger, which then starts the job itself. */
final class Debugger {
    static final Variable<String> TEMPLATES = Variable.of(
            VariableNames.ORTE_BASE_USER_DEBUGGER,
            ValueType.STRING,
            "totalview @mpirun@ -a @mpirun_args@ : ddt -n @np@ -start @executable@ @executable_argv@ @single_app@ : fxp @mpirun@ -a @mpirun_args@",
            "Commands, separated by colons. With --debug, the first that is on PATH takes the launcher's place");

    private Debugger() {}

    /** Returns only if that fails, with the reason. */
    static ProblemException handOver(JobLine line, Selector selector) {
        Invocation invocation = line.invocation;
        var given = new LinkedHashMap<>(line.jobParameters());
        line.programs().forEach(program -> given.putAll(program.parameters()));
        Settings settings =
                selector.settings(given, invocation.environment(), invocation.directory(), invocation::warn);
        var sought = new ArrayList<String>();
        for (String template : settings.get(TEMPLATES).split(":", -1)) {
            List<String> words = TextFile.words(template);
            Optional<Path> program = words.stream()
                    .findFirst()
                    .flatMap(name -> Programs.find(name, invocation.environment(), invocation.directory()));
            if (program.isPresent()) {
                var command = new ArrayList<String>();
                words.forEach(word -> command.addAll(expand(word, line, settings)));
                try {
                    new Spawn(
                                    RawText.of(program.get()),
                                    command,
                                    invocation.environment(),
                                    RawText.of(invocation.directory()),
                                    List.of())
                            .replaceThisProcess();
                } catch (SystemError e) {
                    return new ProblemException(
                            "cannot start " + program.get(), Reasons.of(e), "name another debugger with --debugger");
                }
            }
            words.stream().findFirst().ifPresent(sought::add);
        }
        return new ProblemException(
                "no debugger to hand the job to",
                "none of these is on PATH: " + String.join(", ", sought),
                "name one with --debugger, or use --xterm with gdb");
    }

    private static List<String> expand(String word, JobLine line, Settings settings) {
        List<Program> programs = line.programs();
        List<String> command = programs.get(0).command();
        if (word.equals("@single_app@") && programs.size() > 1) {
            throw new ProblemException(
                    "the debugger takes one program",
                    "the job has " + programs.size(),
                    "name another debugger with --debugger");
        }
        if (word.contains("@np@") && programs.stream().anyMatch(program -> program.ranks() == 0)) {
            throw new ProblemException("the debugger needs the number of ranks", "", "give -n");
        }
        return switch (word) {
            case "@mpirun@", "@orterun@" ->
                List.of(starter(settings, line.dialect == Dialect.OPENMPI ? "mpirun" : "mpiexec"));
            case "@mpirun_args@", "@orterun_args@" -> withoutDebugOption(line.invocation.arguments());
            case "@executable_argv@" -> command.subList(1, command.size());
            case "@single_app@" -> List.of();
            default ->
                List.of(word.replace(
                                "@np@",
                                Long.toString(programs.stream()
                                        .mapToLong(Program::ranks)
                                        .sum()))
                        .replace("@executable@", command.get(0)));
        };
    }

    private static String starter(Settings settings, String name) {
        return RawText.of(settings.installation().orElseThrow().resolve("compat/" + name));
    }

    /** Removes only the first: a later one is an argument of the program. */
    private static List<String> withoutDebugOption(List<String> arguments) {
        var rest = new ArrayList<>(arguments);
        arguments.stream()
                .filter(word -> word.matches("(?i)--?(debug|tv)"))
                .findFirst()
                .ifPresent(rest::remove);
        return rest;
    }
}
