package io.orrery.dvm.commands;

import io.orrery.cli.jobline.JobLine;
import io.orrery.cli.jobline.JobOptions;
import io.orrery.cli.options.Option;
import io.orrery.cli.options.OptionTable;
import io.orrery.cli.options.Usage;
import io.orrery.command.Invocation;
import io.orrery.support.Dialect;
import io.orrery.support.VariableNames;
import java.util.ArrayList;
import java.util.List;

/** The options of {@code orrery dvm start}. */
public final class StartOptions {
    static final OptionTable<JobLine> TABLE = table();

    private StartOptions() {}

    private static OptionTable<JobLine> table() {
        var options = new ArrayList<Option<JobLine>>(List.of(
                Option.of("--foreground", "Be the DVM, until it is stopped", (line, words) -> line.foreground = true),
                Option.of(
                        "--log FILE",
                        "Append its later warnings and debugging output to a file",
                        (line, words) -> line.log = Option.nonEmpty(words))));
        options.add(JobOptions.value(
                "--journal FILE",
                VariableNames.ORTE_JOURNAL,
                "Record the jobs and their ends there, and go on from what it holds"));
        options.addAll(JobOptions.all());
        options.removeIf(option -> option.spellings().contains("--report-uri"));
        options.add(Option.of(
                "--report-uri FILE",
                "Write its name to a file, for --dvm file:FILE and --ompi-server file:FILE",
                (line, words) -> line.uriReport = Option.nonEmpty(words)));
        return new OptionTable<>(
                Usage.of(
                        "orrery dvm start",
                        "",
                        "Start a resident virtual machine (DVM)",
                        "It returns when the DVM is ready.\nORRERY_DVM names it, and the options are its jobs' defaults.",
                        "orrery dvm start",
                        "ORRERY_DVM=big orrery dvm start --hostfile hosts --bind-to core"),
                options);
    }

    public static JobLine parse(Invocation invocation) {
        var line = new JobLine(invocation, Dialect.OPENMPI);
        TABLE.parseAll(invocation, line, 0, 0);
        line.finish();
        return line;
    }
}
