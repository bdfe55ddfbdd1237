package io.orrery.cli;

import io.orrery.api.JobSpec;
import io.orrery.command.Option;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.OptionalInt;

/** The option table of {@code run}. */
final class JobOptions {
    private static final String MAP_BY = "rmaps_base_mapping_policy";
    private static final int MAX_RANKS = 10_000_000;
    private static final long MAX_TIMEOUT_SECONDS = 100_000_000;

    private JobOptions() {}

    static List<Option<JobLine>> all() {
        var options = new ArrayList<Option<JobLine>>(List.of(
                Option.of(
                        "-n -np -c N",
                        "Run N ranks of this program. Default: one for each slot",
                        (line, words) -> line.part.ranks = Option.number(words.get(0), 0, MAX_RANKS)),
                Option.of(
                        "--host -H LIST",
                        "Run this program on these hosts, as in a:2,b:2",
                        (line, words) -> line.part.hostList.add(nonEmpty(words))),
                Option.of(
                        "--hostfile --machinefile FILE",
                        "Run this program on the hosts in a file",
                        (line, words) -> line.part.hostFile = nonEmpty(words)),
                value(
                        "--default-hostfile FILE",
                        "orte_default_hostfile",
                        "The hosts to use where a program names none"),
                value("--rankfile -rf FILE", "rmaps_rank_file_path", "Place and bind each rank as a file says"),
                value("--map-by POLICY", MAP_BY, "slot, node, seq, OBJECT or ppr:N:OBJECT; then :span, :PE=N"),
                value("--rank-by POLICY", "rmaps_base_ranking_policy", "slot, node or OBJECT; then :span or :fill"),
                value(
                        "--bind-to OBJECT",
                        "hwloc_base_binding_policy",
                        "none, hwthread, core, l1cache, l2cache, l3cache, socket, numa or board"),
                Option.of(
                        "--pernode",
                        "The same as --map-by ppr:1:node",
                        (line, words) -> line.parameters.imply(MAP_BY, "ppr:1:node")),
                perObject("--npernode -N N", "node"),
                perObject("--npersocket N", "socket"),
                flag("--oversubscribe", "rmaps_base_oversubscribe", "Allow more ranks than slots"),
                flag("--nooversubscribe", "rmaps_base_no_oversubscribe", "Refuse more ranks than slots"),
                flag(
                        "--use-hwthread-cpus",
                        "hwloc_base_use_hwthreads_as_cpus",
                        "Count a hardware thread, not a core, as a CPU"),
                flag("--nolocal", "rmaps_base_no_schedule_local", "Keep ranks off this machine"),
                value("--prefix DIR", "orte_prefix", "Where Orrery is installed on the other nodes"),
                flag("--display-map", "rmaps_base_display_map", "Print the job's map before it starts"),
                flag(
                        "--report-bindings",
                        "hwloc_base_report_bindings",
                        "Print each bound rank's CPUs on standard error"),
                Option.of(
                        "--app FILE",
                        "Read the programs from a file, one to a line",
                        (line, words) -> line.appFile = nonEmpty(words)),
                Option.of(
                        "-x VAR[=VALUE]",
                        "Set an environment variable for this program",
                        (line, words) -> line.export(words.get(0))),
                Option.of(
                        "--wdir -wd DIR",
                        "Start this program in that directory",
                        (line, words) -> line.part.directory = nonEmpty(words)),
                Option.of(
                        "--stdin RANK|all|none",
                        "Who gets standard input. Default: 0",
                        (line, words) -> line.inputRank = inputRank(words.get(0))),
                Option.of(
                        "--timeout SECONDS",
                        "End the job with status 110 after this long",
                        (line, words) -> line.timeout = seconds(words.get(0))),
                flag("--tag-output", "orte_tag_output", "Start each line with [job,rank]<stream>:"),
                flag("--timestamp-output", "orte_timestamp_output", "Start each line with the time"),
                flag("--xml", "orte_xml_output", "Print both streams as one XML document"),
                value("--xml-file FILE", "orte_xml_file", "Write that document to a file"),
                value(
                        "--output-filename DIR[:nojobid,nocopy]",
                        "orte_output_filename",
                        "Also write DIR/JOB/rank.R/stdout and stderr"),
                flag("--line-buffered", "iof_base_line_buffered", "Make the ranks flush each line, as on a terminal"),
                Option.of(
                        "--mca NAME VALUE",
                        "Set a variable; one for the MPI library reaches this program only",
                        (line, words) -> line.part.parameters.set(words.get(0), words.get(1))),
                Option.of(
                        "--gmca NAME VALUE",
                        "Set a variable for all programs",
                        (line, words) -> line.parameters.set(words.get(0), words.get(1)))));
        options.addAll(Parameters.fileOptions(line -> line.parameters));
        options.add(
                Option.of("--allow-run-as-root", "Accepted for old scripts; root needs no flag", (line, words) -> {}));
        options.add(Option.of("--help -h", "Show this help", (line, words) -> line.help = true));
        return options;
    }

    private static Option<JobLine> flag(String usage, String variable, String help) {
        return Option.of(usage, help, (line, words) -> line.parameters.imply(variable, "true"));
    }

    private static Option<JobLine> perObject(String usage, String object) {
        return Option.of(
                usage,
                "The same as --map-by ppr:N:" + object,
                (line, words) -> line.parameters.imply(
                        MAP_BY, "ppr:" + Option.number(words.get(0), 1, MAX_RANKS) + ":" + object));
    }

    static Option<JobLine> value(String usage, String variable, String help) {
        return Option.of(usage, help, (line, words) -> line.parameters.imply(variable, nonEmpty(words)));
    }

    /** An empty operand is most often an unset shell variable, and must not pass for no option at all. */
    static String nonEmpty(List<String> words) {
        if (words.get(0).isEmpty()) {
            throw new IllegalArgumentException("it is empty");
        }
        return words.get(0);
    }

    private static OptionalInt inputRank(String word) {
        return switch (word.toLowerCase(Locale.ROOT)) {
            case "none" -> OptionalInt.empty();
            case "all" -> OptionalInt.of(JobSpec.ALL_RANKS);
            default -> OptionalInt.of(Option.number(word, 0, MAX_RANKS - 1));
        };
    }

    /** Zero is no limit. */
    private static Duration seconds(String word) {
        if (!word.matches("\\d{1,9}(\\.\\d{1,3})?") || Double.parseDouble(word) > MAX_TIMEOUT_SECONDS) {
            throw new IllegalArgumentException(
                    "'" + word + "' is not a number of seconds from 0 to " + MAX_TIMEOUT_SECONDS);
        }
        return Duration.ofMillis(Math.round(1000 * Double.parseDouble(word)));
    }
}
