package io.orrery.cli.jobline;

import io.orrery.cli.options.EarlyAnswer;
import io.orrery.cli.options.Option;
import io.orrery.support.VariableNames;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeSet;

/** The rest of the option lists of Open MPI 1 to 5, and the MPI standard's. */
public final class OpenMpiOptions {
    static final String NO_COPYING = "put the files on a file system that all nodes see";
    static final String ONE_NAME_SERVICE = "submit the jobs to one DVM, where they find each other's names";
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

    private OpenMpiOptions() {}

    /** Returns those whose letters other launchers use for something else. */
    public static List<Option<JobLine>> disputed() {
        return List.of(
                JobOptions.flag("-d", VariableNames.ORTE_DEBUG, "The same as --debug-devel"),
                Option.refused("-s", NO_COPYING));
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
                JobOptions.fixed("--bynode", JobLine.MAP_BY, "node", ""),
                JobOptions.fixed("--byslot", JobLine.MAP_BY, "slot", ""),
                JobOptions.fixed("--bycore", JobLine.MAP_BY, "core", ""),
                JobOptions.fixed("--bysocket", JobLine.MAP_BY, "socket", ""),
                JobOptions.fixed("--loadbalance", JobLine.MAP_BY, "slot:span", ""),
                JobOptions.fixed("--bind-to-core", BIND_TO, "core", ""),
                JobOptions.fixed("--bind-to-socket", BIND_TO, "socket", ""),
                JobOptions.fixed("--bind-to-none", BIND_TO, "none", ""),
                Option.of(
                        "--ppr N:OBJECT",
                        "The same as --map-by ppr:N:OBJECT",
                        (line, words) -> line.parameters.imply(JobLine.MAP_BY, "ppr:" + words.get(0))),
                Option.of(
                        "--cpus-per-proc --cpus-per-rank N",
                        "The same as --map-by :PE=N",
                        (line, words) -> PolicySpellings.cpusPerRank(line, words.get(0))),
                JobOptions.flag("--display-devel-map", VariableNames.RMAPS_BASE_DISPLAY_MAP, ""),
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
                Option.of("--set-env VAR=VALUE", "The same as -x", (line, words) -> line.export(words.get(0))),
                directives("--output LIST", OUTPUTS),
                directives("--display LIST", DISPLAYS),
                directives("--runtime-options LIST", RUNTIME),
                // Each timeout is reported with the ranks' states, and the launcher's environment is always passed on.
                Option.of("--report-state-on-timeout --fwd-environment", "", (line, words) -> {}));
    }

    /** Reads a list such as {@code tag,dir=out:nocopy}. */
    private static Option<JobLine> directives(String usage, Map<String, String> variables) {
        return Option.of(usage, "Words separated by commas", (line, words) -> {
            for (String directive : Option.nonEmpty(words).split(",", -1)) {
                String[] pair = directive.split("=", 2);
                String variable = variables.get(pair[0].toLowerCase(Locale.ROOT));
                if (variable == null) {
                    throw new IllegalArgumentException("'" + pair[0] + "' is not supported; these are: "
                            + String.join(", ", new TreeSet<>(variables.keySet())));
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
                Option.ignored(
                        "--get-stack-traces", "a timeout is reported with who waits for whom, and without stacks"),
                Option.refused(
                        "--cpu-set --cpu-list --slot-list --cartofile -cf",
                        "use --rankfile, or start the launcher under taskset"),
                Option.refused(
                        "--preload-binary --preload-files --preload-files-dest-dir --set-cwd-to-session-dir",
                        NO_COPYING),
                Option.refused("--ompi-server --wait-for-server --server-wait-time", ONE_NAME_SERVICE),
                Option.refused("--dvm --dvm-uri --hnp --report-uri", "use orrery dvm start and orrery submit"),
                Option.refused("--report-pid", "the launcher's pid is the shell's $!"),
                Option.refused("--display-topo --display-diffable-map", "use orrery plan --svg or --json"),
                Option.refused("--add-host --add-hostfile", "name all hosts with --host or --hostfile"),
                Option.refused("--continuous", "use --max-restarts -1 --mca orte_abort_on_non_zero_status 0"),
                Option.refused(
                        "--index-argv-by-rank --pset",
                        "ranks can tell each other apart by ORRERY_RANK, or by -x for each program"),
                Option.refused(
                        "--unset-env --append-env --prepend-env",
                        "give the whole value with -x, or run the program through env"),
                Option.refused(
                        "--stop-on-exec --stop-in-init --stop-in-app",
                        "use --xterm with gdb, or attach to the pids of --output-proctable"),
                Option.refused("--with-ft", "a failed MPI rank always ends its job; restart it from a checkpoint"),
                Option.refused("--soft", "give one number of ranks with -n"),
                Option.refused("--arch", "name the hosts of that architecture with --host"),
                Option.refused("--file", "use --app"),
                Option.refused(
                        "--initial-errhandler --memory-alloc-kinds --mpi-memory-alloc-kinds", "set it in the program"));
    }
}
