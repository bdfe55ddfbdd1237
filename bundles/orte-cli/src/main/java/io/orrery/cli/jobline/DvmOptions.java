package io.orrery.cli.jobline;

import io.orrery.base.ProblemException;
import io.orrery.base.RawText;
import io.orrery.cli.options.Option;
import io.orrery.cli.options.OptionTable;
import io.orrery.command.Invocation;
import io.orrery.linux.process.ThisProcess;
import io.orrery.support.Dialect;
import io.orrery.support.NodeList;
import io.orrery.support.TextFile;
import io.orrery.support.VariableNames;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The options by which {@code run} and {@code mpirun} hand their job to a resident DVM, whose jobs share names and can connect. The launcher then
 * is a client of that DVM, and sends it the whole line as a {@code submit}.
 */
public final class DvmOptions {
    /** Starts the words of a submit that another command has sent. That command's name and its words follow. */
    private static final String ON_BEHALF_OF = "--on-behalf-of";

    /** PRRTE's words for whichever DVM there is. */
    private static final Set<String> ANY = Set.of("search", "system", "system-first");

    private static final String FILE = "file:";

    private DvmOptions() {}

    static List<Option<JobLine>> all() {
        return List.of(
                Option.of(
                        "--dvm NAME|file:FILE",
                        "Run on that resident DVM, whose jobs can connect to each other",
                        (line, words) -> choose(line, Option.nonEmpty(words))),
                Option.<JobLine>of(
                                "--dvm-uri --hnp NAME|file:FILE",
                                "The same as --dvm",
                                (line, words) -> choose(line, Option.nonEmpty(words)))
                        .unlisted(),
                Option.of("--ompi-server NAME|file:FILE", "As --dvm, but do not wait for free slots", (line, words) -> {
                    choose(line, Option.nonEmpty(words));
                    line.startsBesideOthers = true;
                }),
                Option.ignored("--wait-for-server", "orrery dvm start returns when the DVM is ready"),
                Option.ignored("--server-wait-time SECONDS", "orrery dvm start returns when the DVM is ready"));
    }

    static Option<JobLine> ofHydra() {
        return Option.of(
                "-nameserver NAME|HOST[:PORT]",
                "As --ompi-server; this machine's name stands for the DVM of ORRERY_DVM",
                (line, words) -> {
                    String name = Option.nonEmpty(words).replaceFirst(":\\d+$", "");
                    choose(line, isThisMachine(name) ? "search" : name);
                    line.startsBesideOthers = true;
                });
    }

    private static boolean isThisMachine(String name) {
        return NodeList.isLoopback(name)
                || name.split("\\.", 2)[0].equalsIgnoreCase(
                        ThisProcess.hostName().split("\\.", 2)[0]);
    }

    private static void choose(JobLine line, String value) {
        if (value.startsWith("-") || (value.contains(":") && !isFile(value))) {
            throw new IllegalArgumentException(
                    "'" + value + "' is neither the name of one of Orrery's DVMs nor file:FILE");
        }
        line.dvm = value;
    }

    private static boolean isFile(String value) {
        return value.regionMatches(true, 0, FILE, 0, FILE.length());
    }

    /** Returns the name of the DVM that the options before the first program choose. An empty name leaves it to the environment. */
    public static Optional<String> chosenBy(Invocation invocation, Dialect dialect, OptionTable<JobLine> options) {
        JobLine line = JobLineParser.peek(invocation, dialect, options).orElse(null);
        if (line == null || line.dvm.isEmpty()) {
            return Optional.empty();
        }
        return Optional.of(
                isFile(line.dvm)
                        ? nameIn(line.dvm.substring(FILE.length()), invocation)
                        : ANY.contains(line.dvm) ? "" : line.dvm);
    }

    private static String nameIn(String file, Invocation invocation) {
        List<String> lines = TextFile.lines(RawText.resolve(invocation.directory(), file), "DVM file");
        if (lines.isEmpty() || lines.get(0).isBlank() || lines.get(0).contains(":")) {
            throw new ProblemException(
                    file + " does not name one of Orrery's DVMs",
                    "",
                    "write it with orrery dvm start --report-uri " + file);
        }
        return lines.get(0).strip();
    }

    /** Returns what a launcher sends to the DVM that it has chosen. */
    public static Invocation asSubmit(Invocation launcher) {
        var words = new ArrayList<>(List.of(ON_BEHALF_OF, launcher.command()));
        words.addAll(launcher.arguments());
        return launcher.as("submit", words);
    }

    /**
     * Reads the line of a submit in the DVM, whether it was typed or comes from {@link #asSubmit}.
     *
     * @param defaults the line of {@code dvm start}
     */
    public static JobLine parseSubmit(Invocation submit, JobLine defaults, OptionTable<JobLine> options) {
        if (submit.arguments().size() < 2 || !submit.arguments().get(0).equals(ON_BEHALF_OF)) {
            return new JobLineParser(options).parse(defaults.asDefaultsFor(submit));
        }
        Invocation launcher = submit.shifted().shifted();
        Dialect dialect = LauncherVariables.dialectOf(launcher);
        JobLine line = defaults.asDefaultsFor(launcher, dialect);
        line.isOnChosenDvm = true;
        if (launcher.command().equals("run")) {
            new JobLineParser(options).parse(line);
        } else {
            CompatLine.parse(line, CompatLine.options(launcher.command(), dialect));
        }
        // Under Open MPI and Hydra, jobs that share a name server start at once. If one were queued here behind the
        // partner that waits to connect to it, both would wait for ever.
        Map<String, String> given = line.parameters.values();
        if (line.startsBesideOthers
                && !given.containsKey(VariableNames.RMAPS_BASE_NO_OVERSUBSCRIBE)
                && !given.getOrDefault(VariableNames.RMAPS_BASE_MAPPING_POLICY, "")
                        .toLowerCase(Locale.ROOT)
                        .contains("nooversub")) {
            given.putIfAbsent(VariableNames.RMAPS_BASE_OVERSUBSCRIBE, "true");
        }
        return line;
    }

    /** @throws ProblemException if the line names a DVM, and is not being run there */
    static void requireObeyed(JobLine line) {
        if (!line.dvm.isEmpty() && !line.isOnChosenDvm) {
            throw new ProblemException(
                    "cannot choose the DVM '" + line.dvm + "' here",
                    "only run, mpirun and mpiexec take such an option, before their first program",
                    "move it there, or name the DVM of another command with ORRERY_DVM");
        }
    }
}
