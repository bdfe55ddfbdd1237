package io.orrery.cli.jobline;

import io.orrery.cli.options.EarlyAnswer;
import io.orrery.cli.options.Option;
import io.orrery.support.UniverseSize;
import io.orrery.support.VariableNames;
import java.util.ArrayList;
import java.util.List;

/** The options of Hydra, of Intel MPI's Hydra, and of PALS. */
public final class HydraOptions {

    private static final String PREFIX = VariableNames.IOF_BASE_PREPEND_PATTERN;

    private HydraOptions() {}

    /** Returns those whose letters Open MPI uses for something else. */
    public static List<Option<JobLine>> disputed() {
        return List.of(
                Option.of(
                        "-d N",
                        "The same as --depth",
                        (line, words) -> PolicySpellings.cpusPerRank(line, words.get(0))),
                Option.of(
                        "-s RANK|all",
                        "The same as --stdin",
                        (line, words) -> line.inputRank = JobOptions.inputRank(words.get(0))));
    }

    public static List<Option<JobLine>> all() {
        var options = new ArrayList<>(listed());
        for (Option<JobLine> option : translated()) {
            options.add(option.unlisted());
        }
        options.addAll(unsupported());
        return options;
    }

    private static List<Option<JobLine>> listed() {
        return List.of(
                Option.of(
                        "-f FILE",
                        "Run all programs on the hosts in a file",
                        (line, words) -> line.everyPart.hostFile = Option.nonEmpty(words)),
                Option.of(
                        "-hosts -hostlist LIST",
                        "The same as --host",
                        (line, words) -> line.part.hostList.add(Option.nonEmpty(words))),
                Option.of(
                        "-ppn -perhost -grr N",
                        "The nodes take N ranks each, in turn",
                        (line, words) -> line.mapping.put(
                                MappingOptions.Source.TURNS, "round:" + JobOptions.count(words.get(0)))),
                Option.of(
                        "-configfile FILE",
                        "The same as --app",
                        (line, words) -> line.appFile = Option.nonEmpty(words)),
                Option.of(
                        "-genv NAME[=] VALUE",
                        "Set an environment variable for all programs",
                        (line, words) -> line.everyPart.variables.put(
                                JobLine.requireName(words.get(0), words.get(0)), words.get(1))),
                Option.of(
                        "-env NAME[=] VALUE",
                        "Set one for this program",
                        (line, words) -> line.export(words.get(0) + "=" + words.get(1))),
                Option.of(
                        "-genvlist NAMES",
                        "Pass on only these of the launcher's variables",
                        (line, words) -> line.everyPart.inheritance = Inheritance.only(Option.nonEmpty(words))),
                Option.of(
                        "-genvnone",
                        "Pass on none of them",
                        (line, words) -> line.everyPart.inheritance = Inheritance.NONE),
                JobOptions.fixed("-l -prepend-rank", PREFIX, "[%r] ", "Start each line with [rank]"),
                JobOptions.value(
                        "-prepend-pattern PATTERN",
                        PREFIX,
                        "Start each line with this; %r is the rank and %h its host"),
                JobOptions.value(
                        "-outfile-pattern -outfile PATTERN",
                        VariableNames.IOF_BASE_OUTFILE_PATTERN,
                        "Send standard output to these files"),
                JobOptions.value(
                        "-errfile-pattern -errfile PATTERN",
                        VariableNames.IOF_BASE_ERRFILE_PATTERN,
                        "Send standard error to these files"),
                Option.of(
                        "--depth N",
                        "Give each rank N CPUs",
                        (line, words) -> PolicySpellings.cpusPerRank(line, words.get(0))),
                Option.of(
                        "-usize SIZE",
                        "MPI_UNIVERSE_SIZE: a number, SYSTEM for the hosts' slots, or INFINITE to leave it unset",
                        (line, words) -> line.parameters.imply(
                                VariableNames.ORTE_UNIVERSE_SIZE, UniverseSize.parse(words.get(0)))),
                DvmOptions.ofHydra(),
                JobOptions.value(
                        "-iface NAME",
                        VariableNames.OOB_TCP_IF_INCLUDE,
                        "The network interface that links the daemons"),
                Option.of(
                        "-launcher -bootstrap NAME",
                        "ssh, rsh, slurm, pbs, lsf, sge or fork: what starts the daemons",
                        (line, words) -> launcher(line, words.get(0))),
                JobOptions.value(
                        "-launcher-exec -bootstrap-exec COMMAND", VariableNames.PLM_RSH_AGENT, "The remote shell"));
    }

    private static List<Option<JobLine>> translated() {
        return List.of(
                JobOptions.mapping("-rr", MappingOptions.Source.TURNS, "round:1"),
                Option.of("-genvall", "", (line, words) -> line.everyPart.inheritance = Inheritance.ALL),
                Option.of("-envall", "", (line, words) -> line.part.inheritance = Inheritance.ALL),
                Option.of(
                        "-envlist NAMES",
                        "As -genvlist",
                        (line, words) -> line.part.inheritance = Inheritance.only(Option.nonEmpty(words))),
                Option.of("-envnone", "", (line, words) -> line.part.inheritance = Inheritance.NONE),
                Option.of(
                        "-genvexcl NAMES",
                        "Keep these variables from the ranks",
                        (line, words) -> line.everyPart.withheld.addAll(
                                Inheritance.only(words.get(0)).names())),
                Option.of(
                        "-envexcl NAMES",
                        "As -genvexcl",
                        (line, words) -> line.part.withheld.addAll(
                                Inheritance.only(words.get(0)).names())),
                Option.of(
                        "-enable-x",
                        "",
                        (line, words) -> line.parameters.append(VariableNames.PLM_RSH_ARGS, "-X", " ")),
                Option.of(
                        "-gwdir DIR",
                        "Start all programs there",
                        (line, words) -> line.everyPart.directory = Option.nonEmpty(words)),
                Option.of(
                        "-gpath DIRS",
                        "Put these first on all programs' PATH",
                        (line, words) -> line.everyPart.searchPath = Option.nonEmpty(words)),
                Option.of(
                        "-hosts-group -machine -machines -machinelist LIST",
                        "The same as --host",
                        (line, words) -> line.part.hostList.add(Option.nonEmpty(words))),
                Option.of(
                        "-binding KIND",
                        "The same as --bind-to",
                        (line, words) -> PolicySpellings.bindTo(line, Option.nonEmpty(words))),
                JobOptions.value(
                        "-launcher-exec-args -bootstrap-exec-args WORDS",
                        VariableNames.PLM_RSH_ARGS,
                        "More arguments for the remote shell"),
                Option.of(
                        "-rmk NAME",
                        "slurm, pbs, lsf, sge or user",
                        (line, words) -> line.parameters.imply(
                                "ras", words.get(0).equals("user") ? "^slurm,pbs,lsf,sge" : Option.nonEmpty(words))),
                JobOptions.flag("--transfer", VariableNames.ORTE_PRELOAD_BINARIES, ""),
                JobOptions.fixed("--no-transfer", VariableNames.ORTE_PRELOAD_BINARIES, "false", ""),
                JobOptions.fixed("--label", PREFIX, "%h %r: ", ""),
                JobOptions.flag("--line-buffer", VariableNames.IOF_BASE_LINE_BUFFERED, ""),
                JobOptions.flag("-prepend-timestamp", VariableNames.ORTE_TIMESTAMP_OUTPUT, ""),
                JobOptions.flag("-print-rank-map", VariableNames.RMAPS_BASE_DISPLAY_MAP, ""),
                JobOptions.flag("-silent-abort", VariableNames.ORTE_EXECUTE_QUIET, ""),
                JobOptions.flag("-skip-launch-node", VariableNames.RMAPS_BASE_NO_SCHEDULE_LOCAL, ""),
                JobOptions.flag("--abort-on-failure", VariableNames.ORTE_ABORT_ON_NON_ZERO_STATUS, ""),
                JobOptions.fixed("-disable-auto-cleanup", VariableNames.ORTE_FAULT_TOLERANCE, "hydra", ""),
                JobOptions.fixed("-enable-auto-cleanup", VariableNames.ORTE_FAULT_TOLERANCE, "none", ""),
                JobOptions.fixed("--no-abort-on-failure", VariableNames.ORTE_ABORT_ON_NON_ZERO_STATUS, "false", ""),
                Option.of("-info", "", (line, words) -> {
                    throw new EarlyAnswer(VersionText.of(line.dialect));
                }),
                // What Orrery does anyway.
                Option.of("-disable-x -ordered-output", "", (line, words) -> {}));
    }

    private static void launcher(JobLine line, String name) {
        switch (name) {
            case "ssh", "fork" -> line.parameters.imply("plm", "rsh");
            case "slurm", "pbs", "lsf", "sge" -> line.parameters.imply("plm", name);
            case "rsh" -> {
                line.parameters.imply("plm", "rsh");
                line.parameters.imply(VariableNames.PLM_RSH_AGENT, "rsh");
            }
            case "ll", "pdsh" ->
                line.warn("ignored -launcher " + name + ": Orrery chooses among its own; see orrery info --select plm");
            default -> throw new IllegalArgumentException("'" + name + "' is not supported");
        }
    }

    private static List<Option<JobLine>> unsupported() {
        return List.of(
                Option.ignored("-demux -topolib -ckpointlib NAME", "Orrery has no such choice"),
                Option.ignored(
                        "-pmi-port -disable-hostname-propagation -enable-hostname-propagation -profile -noconf",
                        "it tunes a part of Hydra that Orrery does not have"),
                Option.ignored("-print-all-exitcodes -prot", "--report-events records each rank's ending"),
                Option.ignored("-localhost NAME", "the daemons try each address of this machine; -iface chooses one"),
                Option.ignored("-branch-count N", "routed_radix shapes the tree of daemons"),
                Option.ignored("--pmi KIND", "all wire-up protocols are offered at once"),
                Option.ignored("--rlimits LIST", "the ranks get all of the launcher's limits"),
                Option.ignored(
                        "--no-vni --single-node-vni --sstartup --no-sstartup", "Orrery does not set up Slingshot"),
                Option.ignored("-order-nodes ORDER", "the nodes are used in the order of their list"),
                Option.ignored("-output-from RANK", "all ranks' output is shown; -outfile-pattern sets it apart"),
                Option.refused("--exclude --exclude-file", "list the hosts in a host file; ^HOST leaves one out"),
                Option.refused("--umask", "set the umask in the shell; the ranks get it"),
                Option.refused(
                        "-gdb -gdba -gdb-args -gtool -gtoolfile -ddt",
                        "use --xterm with gdb, or put the tool before the program"),
                Option.refused(
                        "-aps -mps -trace -trace-pt2pt -trace-collectives -trace-imbalance -check_mpi -check -ilp64",
                        "preload the tool's library with -genv LD_PRELOAD"),
                Option.refused("-ckpoint-interval -ckpoint-prefix -ckpoint-num", "checkpoint in the program"));
    }
}
