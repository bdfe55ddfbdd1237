package io.orrery.cli.jobline;

import io.orrery.cli.options.EarlyAnswer;
import io.orrery.cli.options.Option;
import io.orrery.support.ProcessSet;
import io.orrery.support.VariableNames;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeSet;

/** The rest of the option lists of Open MPI 1 to 5, and the MPI standard's. */
public final class OpenMpiOptions {

    private static final String BIND_TO = VariableNames.HWLOC_BASE_BINDING_POLICY;

    /** The words of --output, --display and --runtime-options, and the variables that they set. */
    private static final Map<String, String> OUTPUTS = Map.of(
            "tag",
            VariableNames.ORTE_TAG_OUTPUT,
            "timestamp",
            VariableNames.ORTE_TIMESTAMP_OUTPUT,
            "xml",
            VariableNames.ORTE_XML_OUTPUT,
            "merge",
            VariableNames.IOF_BASE_REDIRECT_APP_STDERR_TO_STDOUT,
            "merge-stderr-to-stdout",
            VariableNames.IOF_BASE_REDIRECT_APP_STDERR_TO_STDOUT,
            "dir",
            VariableNames.ORTE_OUTPUT_FILENAME,
            "directory",
            VariableNames.ORTE_OUTPUT_FILENAME);

    private static final Map<String, String> DISPLAYS = Map.of(
            "alloc",
            VariableNames.ORTE_DISPLAY_ALLOC,
            "allocation",
            VariableNames.ORTE_DISPLAY_ALLOC,
            "map",
            VariableNames.RMAPS_BASE_DISPLAY_MAP,
            "map-devel",
            VariableNames.RMAPS_BASE_DISPLAY_MAP,
            "bind",
            VariableNames.HWLOC_BASE_REPORT_BINDINGS,
            "bindings",
            VariableNames.HWLOC_BASE_REPORT_BINDINGS);
    private static final Map<String, String> RUNTIME = Map.of(
            "error-nonzero-status",
            VariableNames.ORTE_ABORT_ON_NON_ZERO_STATUS,
            "show-progress",
            VariableNames.ORTE_REPORT_LAUNCH_PROGRESS,
            "donotlaunch",
            VariableNames.ORTE_DO_NOT_LAUNCH,
            "recoverable",
            VariableNames.ORTE_ENABLE_RECOVERY,
            "max-restarts",
            VariableNames.ORTE_MAX_RESTARTS,
            "exec-agent",
            VariableNames.ORTE_FORK_AGENT,
            "aggregate-help",
            VariableNames.ORTE_BASE_HELP_AGGREGATE,
            "output-proctable",
            VariableNames.ORTE_OUTPUT_DEBUGGER_PROCTABLE,
            "report-child-jobs-separately",
            VariableNames.ORTE_REPORT_CHILD_JOBS_SEPARATELY);

    /** Words that only choose another format for what a plainer one prints. */
    private static final Map<String, String> PLAINER =
            Map.of("tag-detailed", "tag", "tag-fullname", "tag", "rank", "tag", "cpus", "map", "topo", "map");

    private OpenMpiOptions() {}

    /** Returns those whose letters other launchers use for something else. */
    public static List<Option<JobLine>> disputed() {
        return List.of(
                JobOptions.flag("-d", VariableNames.ORTE_DEBUG, "The same as --debug-devel"),
                JobOptions.flag("-s", VariableNames.ORTE_PRELOAD_BINARIES, "The same as --preload-binary"));
    }

    static List<Option<JobLine>> all() {
        var options = new ArrayList<Option<JobLine>>();
        for (Option<JobLine> option : translated()) {
            options.add(option.unlisted());
        }
        options.addAll(unsupported());
        options.add(Option.of(
                "--version -V", "Name Orrery's release, and the launcher that it stands in for", (line, words) -> {
                    throw new EarlyAnswer(VersionText.of(line.dialect));
                }));
        return options;
    }

    private static List<Option<JobLine>> translated() {
        return List.of(
                JobOptions.mapping("--bynode", MappingOptions.Source.OLD_FLAG, "node"),
                JobOptions.mapping("--byslot", MappingOptions.Source.OLD_FLAG, "slot"),
                JobOptions.mapping("--bycore", MappingOptions.Source.OLD_FLAG, "core"),
                JobOptions.mapping("--bysocket", MappingOptions.Source.OLD_FLAG, "socket"),
                JobOptions.mapping("--loadbalance", MappingOptions.Source.OLD_FLAG, "slot:span"),
                JobOptions.fixed("--bind-to-core", BIND_TO, "core", ""),
                JobOptions.fixed("--bind-to-socket", BIND_TO, "socket", ""),
                JobOptions.fixed("--bind-to-none", BIND_TO, "none", ""),
                Option.of(
                        "--ppr N:OBJECT",
                        "The same as --map-by ppr:N:OBJECT",
                        (line, words) -> PolicySpellings.mapBy(line, "ppr:" + words.get(0))),
                Option.of(
                        "--cpus-per-proc --cpus-per-rank N",
                        "The same as --map-by :PE=N",
                        (line, words) -> PolicySpellings.cpusPerRank(line, words.get(0))),
                JobOptions.flag(
                        "--display-devel-map --display-diffable-map --display-topo",
                        VariableNames.RMAPS_BASE_DISPLAY_MAP,
                        ""),
                JobOptions.flag("--hetero-nodes", VariableNames.ORTE_HETERO_NODES, ""),
                JobOptions.flag("--verbose -v", VariableNames.ORTE_REPORT_LAUNCH_PROGRESS, ""),
                JobOptions.value("--tmpdir DIR", VariableNames.ORTE_TMPDIR_BASE, "Where session directories go"),
                JobOptions.value(
                        "--exec-agent COMMAND",
                        VariableNames.ORTE_FORK_AGENT,
                        "What is put before each rank's command"),
                JobOptions.value(
                        "--spawn-timeout SECONDS",
                        VariableNames.ORTE_STARTUP_TIMEOUT,
                        "How long the ranks may take to start"),
                Option.of(
                        "--prtemca --omca NAME VALUE",
                        "The same as --gmca",
                        (line, words) -> line.parameters.set(
                                words.get(0).replaceFirst("^prte_", "orte_").replaceFirst("^plm_ssh_", "plm_rsh_"),
                                words.get(1))),
                Option.of(
                        "--pmixmca --gpmixmca NAME VALUE",
                        "Set a variable of the ranks' libpmix",
                        (line, words) -> line.everyPart.variables.put(
                                "PMIX_MCA_" + JobLine.requireName(words.get(0), words.get(0)), words.get(1))),
                Option.of("--pset NAME", "Name the process set that this program's ranks form", (line, words) -> {
                    String name = Option.nonEmpty(words);
                    if (name.contains(",") || name.regionMatches(true, 0, "mpi://", 0, "mpi://".length())) {
                        throw new IllegalArgumentException("a set's name may have no comma, and mpi:// is MPI's own");
                    }
                    line.part.variables.put(ProcessSet.VARIABLE, name);
                }),
                Option.of("--set-env VAR=VALUE", "The same as -x", (line, words) -> line.export(words.get(0))),
                Option.of(
                        "--unset-env VAR",
                        "Keep a variable from the ranks",
                        (line, words) -> line.everyPart.withheld.add(JobLine.requireName(words.get(0), words.get(0)))),
                Option.of(
                        "--prepend-env VAR[SEPARATOR] VALUE",
                        "Put this first in a variable",
                        (line, words) -> line.extend(words.get(0), words.get(1), true)),
                Option.of(
                        "--append-env VAR[SEPARATOR] VALUE",
                        "Put this last in a variable",
                        (line, words) -> line.extend(words.get(0), words.get(1), false)),
                JobOptions.value(
                        "--output-directory DIR", VariableNames.ORTE_OUTPUT_FILENAME, "The same as --output-filename"),
                JobOptions.fixed("--no-aggregate-help", VariableNames.ORTE_BASE_HELP_AGGREGATE, "false", ""),
                Option.of("--continuous", "", (line, words) -> {
                    line.parameters.imply(VariableNames.ORTE_ENABLE_RECOVERY, "true");
                    line.parameters.imply(VariableNames.ORTE_MAX_RESTARTS, "-1");
                    line.parameters.imply(VariableNames.ORTE_ABORT_ON_NON_ZERO_STATUS, "false");
                }),
                Option.of(
                        "--with-ft ulfm|no",
                        "Go on when a rank dies or a node is lost, and tell the other ranks",
                        (line, words) -> {
                            boolean on = words.get(0).matches("(?i)ulfm|mpi|yes|true|1");
                            if (!on && !words.get(0).matches("(?i)no|false|0")) {
                                throw new IllegalArgumentException("'" + words.get(0) + "' is neither ulfm nor no");
                            }
                            line.parameters.imply(VariableNames.ORTE_FAULT_TOLERANCE, on ? "ulfm" : "none");
                        }),
                directives("--output LIST", OUTPUTS),
                directives("--display LIST", DISPLAYS),
                directives("--runtime-options LIST", RUNTIME),
                // Each timeout is reported with the ranks' states, and the launcher's environment is always passed on.
                Option.of("--report-state-on-timeout --fwd-environment", "", (line, words) -> {}));
    }

    /** Returns whether the value of --output starts as Open MPI 5's do. */
    static boolean isOutputDirective(String value) {
        String name = value.split("[,=:]", 2)[0].toLowerCase(Locale.ROOT);
        return OUTPUTS.containsKey(PLAINER.getOrDefault(name, name));
    }

    /** Reads a list such as {@code tag,dir=out:nocopy}. */
    private static Option<JobLine> directives(String usage, Map<String, String> variables) {
        return Option.of(usage, "Words separated by commas", (line, words) -> {
            for (String directive : Option.nonEmpty(words).split(",", -1)) {
                String[] pair = directive.split("=", 2);
                String name = pair[0].toLowerCase(Locale.ROOT).split(":", 2)[0];
                String plain = PLAINER.getOrDefault(name, name);
                String variable = variables.get(plain);
                if (variable == null) {
                    throw new IllegalArgumentException("'" + pair[0] + "' is not supported; these are: "
                            + String.join(", ", new TreeSet<>(variables.keySet())));
                }
                if (!plain.equalsIgnoreCase(pair[0])) {
                    line.warn("took " + pair[0] + " as " + plain + ": Orrery has one format for it");
                }
                if (pair.length == 1 && variable.matches(".*_(filename|agent|restarts)")) {
                    throw new IllegalArgumentException("write " + pair[0] + "=VALUE");
                }
                line.parameters.imply(variable, pair.length == 2 ? pair[1] : "true");
            }
        });
    }

    private static List<Option<JobLine>> unsupported() {
        return List.of(
                Option.ignored("--noprefix", "the daemons' path is always given in full"),
                Option.ignored(
                        "--novm --enable-instant-on-support --fwd-mpirun-port --use-regexp --hetero-apps --do-not-resolve",
                        "it tunes a part of Open MPI's launcher that Orrery does not have"),
                Option.ignored("--personality NAME", "all wire-up protocols are offered at once"),
                Option.ignored("--cartofile -cf FILE", "hwloc describes the nodes, and Open MPI ignores the file too"),
                Option.ignored(
                        "--report-uri FILE", "only a resident DVM can be joined; give this option to orrery dvm start"),
                Option.ignored(
                        "--index-argv-by-rank", "argv[0] stays the program's name; ORRERY_RANK tells ranks apart"),
                Option.refused("--slot-list", "use --cpu-set, or --rankfile"),
                Option.refused(
                        "--preload-files-dest-dir",
                        "the copies are in $ORRERY_PRELOADED, which is removed with the job"),
                Option.refused("--add-host --add-hostfile", "name all hosts with --host or --hostfile"),
                Option.refused(
                        "--stop-on-exec --stop-in-init --stop-in-app",
                        "use --xterm with gdb, or attach to the pids of --output-proctable"),
                Option.refused("--soft", "give one number of ranks with -n"),
                Option.refused("--arch", "name the hosts of that architecture with --host"),
                Option.refused("--file", "use --app"),
                Option.refused(
                        "--initial-errhandler --memory-alloc-kinds --mpi-memory-alloc-kinds", "set it in the program"));
    }
}
