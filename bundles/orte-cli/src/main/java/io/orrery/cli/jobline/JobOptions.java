package io.orrery.cli.jobline;

import io.orrery.api.JobSpec;
import io.orrery.cli.options.Option;
import io.orrery.cli.options.Parameters;
import io.orrery.support.Dialect;
import io.orrery.support.VariableNames;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.OptionalInt;
import java.util.stream.Stream;

/** The options of every command that describes a job, and helpers that make an option which sets a variable. */
public final class JobOptions {
    public static final String OPERANDS = "PROGRAM [ARGUMENTS] [: [options] PROGRAM [ARGUMENTS]]...";

    private static final int MAX_RANKS = 10_000_000;
    private static final long MAX_TIMEOUT_SECONDS = 100_000_000;

    /** A constant, so that the launcher can make it while Felix starts. */
    private static final List<Option<JobLine>> SHARED = List.copyOf(listShared());

    private JobOptions() {}

    public static List<Option<JobLine>> all() {
        List<Option<JobLine>> options = shared();
        options.addAll(OpenMpiOptions.disputed());
        return options;
    }

    /** Returns the options of all launchers, with this dialect's meaning where they disagree. */
    public static List<Option<JobLine>> ofAllLaunchers(Dialect dialect) {
        List<Option<JobLine>> options = shared();
        options.addAll(HydraOptions.all());
        options.addAll(dialect == Dialect.OPENMPI ? OpenMpiOptions.disputed() : HydraOptions.disputed());
        return options;
    }

    /** Returns those that mean the same in every dialect. */
    public static List<Option<JobLine>> shared() {
        return new ArrayList<>(SHARED);
    }

    private static List<Option<JobLine>> listShared() {
        var options = new ArrayList<Option<JobLine>>();
        options.addAll(placement());
        options.addAll(ResourceOptions.all());
        options.addAll(programs());
        options.addAll(streams());
        options.addAll(running());
        options.addAll(DvmOptions.all());
        options.addAll(debugging());
        options.addAll(Parameters.fileOptions(line -> line.parameters));
        options.addAll(OpenMpiOptions.all());
        return options;
    }

    private static List<Option<JobLine>> placement() {
        return List.of(
                Option.of(
                        "-n -np N",
                        "Run N ranks of this program. Default: one for each slot",
                        (line, words) -> setRanks(line, "-n", words.get(0))),
                Option.of(
                        "-c N",
                        "The same as -n. For CPUs, see --cpus-per-task",
                        (line, words) -> setRanks(line, "-c", words.get(0))),
                Option.of(
                        "--host -H LIST",
                        "Run this program on these hosts, as in a:2,b:2",
                        (line, words) -> line.part.hostList.add(Option.nonEmpty(words))),
                Option.of(
                        "--hostfile --machinefile FILE",
                        "Run this program on the hosts in a file",
                        (line, words) -> line.part.hostFile = Option.nonEmpty(words)),
                value(
                        "--default-hostfile FILE",
                        VariableNames.ORTE_DEFAULT_HOSTFILE,
                        "The hosts to use where a program names none"),
                value("--max-vm-size N", VariableNames.ORTE_MAX_VM_SIZE, "Use only the first N nodes"),
                value(
                        "--rankfile -rf FILE",
                        VariableNames.RMAPS_RANK_FILE_PATH,
                        "Place and bind each rank as a file says"),
                Option.of(
                        "--map-by POLICY",
                        "auto, gpu, slot, node, seq, round, OBJECT or ppr:N:OBJECT; then :span, :PE=N",
                        (line, words) -> PolicySpellings.mapBy(line, Option.nonEmpty(words))),
                Option.of(
                        "--rank-by POLICY",
                        "slot, node or OBJECT; then :span or :fill",
                        (line, words) -> PolicySpellings.rankBy(line, Option.nonEmpty(words))),
                Option.of(
                        "--bind-to OBJECT",
                        "none, hwthread, core, l1cache, l2cache, l3cache, socket, numa or board",
                        (line, words) -> PolicySpellings.bindTo(line, Option.nonEmpty(words))),
                mapping("--pernode", MappingOptions.Source.ONE_PER_NODE, "ppr:1:node"),
                perObject("--npernode -N N", MappingOptions.Source.PER_NODE, "node"),
                perObject("--npersocket N", MappingOptions.Source.PER_SOCKET, "socket"),
                flag("--oversubscribe", VariableNames.RMAPS_BASE_OVERSUBSCRIBE, "Allow more ranks than slots"),
                flag("--nooversubscribe", VariableNames.RMAPS_BASE_NO_OVERSUBSCRIBE, "Refuse more ranks than slots"),
                flag(
                        "--staged",
                        VariableNames.ORTE_STAGED_EXECUTION,
                        "Start ranks as slots become free. Not for MPI programs"),
                flag(
                        "--use-hwthread-cpus",
                        VariableNames.HWLOC_BASE_USE_HWTHREADS_AS_CPUS,
                        "Count a hardware thread, not a core, as a CPU"),
                flag("--nolocal", VariableNames.RMAPS_BASE_NO_SCHEDULE_LOCAL, "Keep ranks off this machine"),
                flag("--display-allocation", VariableNames.ORTE_DISPLAY_ALLOC, "Print the nodes and their slots"),
                flag("--display-map", VariableNames.RMAPS_BASE_DISPLAY_MAP, "Print the job's map before it starts"),
                flag(
                        "--report-bindings",
                        VariableNames.HWLOC_BASE_REPORT_BINDINGS,
                        "Print each bound rank's CPUs on standard error"),
                flag("--do-not-launch", VariableNames.ORTE_DO_NOT_LAUNCH, "Place the job, and start nothing"));
    }

    /** To srun, -c is a number of CPUs, so beside -n it is most likely a mistake. */
    private static void setRanks(JobLine line, String option, String count) {
        line.part.ranks = Option.number(count, 0, MAX_RANKS);
        if (!line.part.ranksOption.isEmpty() && !line.part.ranksOption.equals(option)) {
            line.warn("-n and -c both give the number of ranks, and " + option + " " + count
                    + " holds; for CPUs for each rank, use --cpus-per-task");
        }
        line.part.ranksOption = option;
    }

    private static List<Option<JobLine>> programs() {
        return List.of(
                Option.of(
                        "--app FILE",
                        "Read the programs from a file, one to a line",
                        (line, words) -> line.appFile = Option.nonEmpty(words)),
                Option.of(
                        "-x VAR[=VALUE]",
                        "Set an environment variable for this program",
                        (line, words) -> line.export(words.get(0))),
                Option.of(
                        "--wdir -wd DIR",
                        "Start this program in that directory",
                        (line, words) -> line.part.directory = Option.nonEmpty(words)),
                Option.of(
                        "--path DIRS",
                        "Put these directories first on this program's PATH",
                        (line, words) -> line.part.searchPath = Option.nonEmpty(words)),
                flag(
                        "--preload-binary",
                        VariableNames.ORTE_PRELOAD_BINARIES,
                        "Send the programs to the nodes, and run the copies"),
                Option.of(
                        "--preload-files LIST",
                        "Send these files to the nodes, and start the ranks beside the copies",
                        (line, words) ->
                                line.parameters.append(VariableNames.ORTE_PRELOAD_FILES, Option.nonEmpty(words), ",")),
                flag(
                        "--set-cwd-to-session-dir",
                        VariableNames.ORTE_SET_CWD_TO_SESSION_DIR,
                        "Start the ranks in a directory that is removed with the job"),
                Option.of(
                        "--mca NAME VALUE",
                        "Set a variable; one for the MPI library reaches this program only",
                        (line, words) -> line.part.parameters.set(words.get(0), words.get(1))),
                Option.of(
                        "--gmca NAME VALUE",
                        "Set a variable for all programs",
                        (line, words) -> line.parameters.set(words.get(0), words.get(1))));
    }

    private static List<Option<JobLine>> streams() {
        return List.of(
                Option.of(
                        "--stdin RANK|all|none",
                        "Who gets standard input. Default: 0",
                        (line, words) -> line.inputRank = inputRank(words.get(0))),
                flag("--tag-output", VariableNames.ORTE_TAG_OUTPUT, "Start each line with [job,rank]<stream>:"),
                flag("--timestamp-output", VariableNames.ORTE_TIMESTAMP_OUTPUT, "Start each line with the time"),
                flag(
                        "--merge-stderr-to-stdout",
                        VariableNames.IOF_BASE_REDIRECT_APP_STDERR_TO_STDOUT,
                        "Send the ranks' standard error to standard output"),
                flag("--xml", VariableNames.ORTE_XML_OUTPUT, "Print both streams as one XML document"),
                value("--xml-file FILE", VariableNames.ORTE_XML_FILE, "Write that document to a file"),
                value(
                        "--output-filename DIR[:nojobid,nocopy]",
                        VariableNames.ORTE_OUTPUT_FILENAME,
                        "Also write DIR/JOB/rank.R/stdout and stderr"),
                flag(
                        "--line-buffered",
                        VariableNames.IOF_BASE_LINE_BUFFERED,
                        "Make the ranks flush each line, as on a terminal"),
                flag(
                        "--quiet -q",
                        VariableNames.ORTE_EXECUTE_QUIET,
                        "Print no warning, and no report of the job's failure"),
                flag(
                        "--show-progress",
                        VariableNames.ORTE_REPORT_LAUNCH_PROGRESS,
                        "Show how many daemons and ranks have started"),
                value(
                        "--report-events FILE",
                        VariableNames.ORTE_REPORT_EVENTS,
                        "Write the job's events as JSON Lines, to a file or a Unix socket"));
    }

    private static List<Option<JobLine>> running() {
        return List.of(
                Option.of(
                        "--timeout SECONDS",
                        "End the job with status 110 after this long, and say what it waits for",
                        (line, words) -> line.timeout = seconds(words.get(0))),
                flag(
                        "--get-stack-traces",
                        VariableNames.ORTE_GET_STACK_TRACES,
                        "When --timeout passes, show the stacks of the ranks too"),
                value(
                        "--forward-signals LIST",
                        VariableNames.ESS_BASE_FORWARD_SIGNALS,
                        "Pass these signals to the ranks too, or none at all"),
                flag(
                        "--enable-recovery",
                        VariableNames.ORTE_ENABLE_RECOVERY,
                        "Restart failed ranks, up to --max-restarts"),
                value("--max-restarts N", VariableNames.ORTE_MAX_RESTARTS, "How often a failed rank is restarted"),
                Option.of("--disable-recovery", "Restart no rank, whatever a weaker source says", (line, words) -> {
                    line.parameters.imply(VariableNames.ORTE_ENABLE_RECOVERY, "false");
                    line.parameters.imply(VariableNames.ORTE_MAX_RESTARTS, "0");
                }),
                flag(
                        "--report-child-jobs-separately",
                        VariableNames.ORTE_REPORT_CHILD_JOBS_SEPARATELY,
                        "Spawned ranks do not decide the exit status"),
                Option.of(
                        "--report-pid FILE|-|+",
                        "Write the launcher's pid to a file, to standard output or to standard error",
                        (line, words) -> line.pidReport = Option.nonEmpty(words)),
                value("--prefix DIR", VariableNames.ORTE_PREFIX, "Where Orrery is installed on the other nodes"),
                value(
                        "--launch-agent COMMAND",
                        VariableNames.ORTE_LAUNCH_AGENT,
                        "The command that runs a daemon there"),
                Option.of("--allow-run-as-root", "Accepted for old scripts; root needs no flag", (line, words) -> {}));
    }

    private static List<Option<JobLine>> debugging() {
        return List.of(
                Option.of(
                        "--debug -tv",
                        "Hand the command line to the first debugger of --debugger that is on PATH",
                        (line, words) -> line.debug = true),
                value(
                        "--debugger TEMPLATES",
                        VariableNames.ORTE_BASE_USER_DEBUGGER,
                        "The debuggers' commands, separated by colons"),
                flag(
                        "--output-proctable",
                        VariableNames.ORTE_OUTPUT_DEBUGGER_PROCTABLE,
                        "Print each rank's host, program and pid"),
                value(
                        "--xterm RANKS",
                        VariableNames.ORTE_XTERM,
                        "Run these ranks, as in 0,2-3 or -1 for all, in an xterm each"),
                flag("--debug-devel", VariableNames.ORTE_DEBUG, "Trace Orrery's own states"),
                flag("--debug-daemons", VariableNames.ORTE_DEBUG_DAEMONS, "Make the daemons log each order"),
                flag("--debug-daemons-file", VariableNames.ORTE_DEBUG_DAEMONS_FILE, "Make them log to files"),
                flag(
                        "--leave-session-attached",
                        VariableNames.ORTE_LEAVE_SESSION_ATTACHED,
                        "Show what ssh, srun and the daemons print"),
                flag(
                        "--display-devel-allocation",
                        VariableNames.ORTE_DISPLAY_DEVEL_ALLOC,
                        "As --display-allocation, with internal detail"));
    }

    static Option<JobLine> flag(String usage, String variable, String help) {
        return fixed(usage, variable, "true", help);
    }

    static Option<JobLine> fixed(String usage, String variable, String value, String help) {
        return Option.of(usage, help, (line, words) -> line.parameters.imply(variable, value));
    }

    public static Option<JobLine> value(String usage, String variable, String help) {
        return Option.of(usage, help, (line, words) -> line.parameters.imply(variable, Option.nonEmpty(words)));
    }

    static Option<JobLine> mapping(String usage, MappingOptions.Source source, String policy) {
        return Option.of(usage, "The same as --map-by " + policy, (line, words) -> line.mapping.put(source, policy));
    }

    private static Option<JobLine> perObject(String usage, MappingOptions.Source source, String object) {
        return Option.of(
                usage,
                "The same as --map-by ppr:N:" + object,
                (line, words) -> line.mapping.put(source, "ppr:" + count(words.get(0)) + ":" + object));
    }

    static int count(String word) {
        return Option.number(word, 1, MAX_RANKS);
    }

    static OptionalInt inputRank(String word) {
        return switch (word.toLowerCase(Locale.ROOT)) {
            case "none" -> OptionalInt.empty();
            case "all" -> OptionalInt.of(JobSpec.ALL_RANKS);
            default -> OptionalInt.of(Option.number(word, 0, MAX_RANKS - 1));
        };
    }

    /** Zero is no limit. Open MPI 5 also writes [H:]M:S. */
    public static Duration seconds(String word) {
        if (word.matches("\\d{1,4}(:\\d{1,2}){1,2}")) {
            return Duration.ofSeconds(Stream.of(word.split(":"))
                    .mapToLong(Long::parseLong)
                    .reduce(0, (larger, next) -> 60 * larger + next));
        }
        if (!word.matches("\\d{1,9}(\\.\\d{1,3})?") || Double.parseDouble(word) > MAX_TIMEOUT_SECONDS) {
            throw new IllegalArgumentException(
                    "'" + word + "' is not a number of seconds from 0 to " + MAX_TIMEOUT_SECONDS);
        }
        return Duration.ofMillis(Math.round(1000 * Double.parseDouble(word)));
    }
}
