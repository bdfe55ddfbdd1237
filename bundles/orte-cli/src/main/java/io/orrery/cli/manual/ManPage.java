package io.orrery.cli.manual;

import io.orrery.cli.options.Option;
import io.orrery.cli.options.OptionTable;
import io.orrery.cli.options.Usage;
import java.util.HashSet;
import java.util.List;
import java.util.stream.Stream;

/** The page orrery(1). */
final class ManPage {
    private ManPage() {}

    static String of(List<OptionTable<?>> commands, OptionTable<?> compat) {
        var page = new StringBuilder("""
                .\\" Generated from the option tables by docs/generate.
                .TH ORRERY 1 "" Orrery
                .SH NAME
                orrery \\- start parallel jobs and wire their processes together
                .SH SYNOPSIS
                .B orrery
                .I COMMAND
                .RI [ options ]
                .SH DESCRIPTION
                Options take one dash or two.
                A command that describes a job takes all options of
                .BR "orrery run" .
                .SH COMMANDS
                """);
        var ofRun = new HashSet<String>();
        for (OptionTable<?> command :
                Stream.concat(commands.stream(), Stream.of(compat)).toList()) {
            Usage usage = command.usage();
            page.append(".SS ")
                    .append(escape(usage.synopsis()))
                    .append('\n')
                    .append(escape((usage.summary() + ". " + usage.details()).strip()))
                    .append('\n');
            List<String> rows = command.listed().stream()
                    .filter(option -> !option.spellings().contains("--help"))
                    .map(ManPage::row)
                    .toList();
            boolean describesJob = command.listed().stream()
                    .anyMatch(option -> option.spellings().contains("--app"));
            for (String row : rows) {
                page.append(!describesJob || ofRun.add(row) || row.contains("json") ? row : "");
            }
            page.append(".PP\n.EX\n")
                    .append(escape(String.join("\n", usage.examples())))
                    .append("\n.EE\n");
        }
        return page + """
                .SH EXIT STATUS
                That of the first rank to fail, or 128 and its signal's number.
                1 if the job is refused, 110 on a timeout, 126 or 127 if the program cannot be run, 141 if the output is closed.
                .SH ENVIRONMENT
                .TP
                .B ORRERY_DVM
                The name of the resident virtual machine. NAME@ALLOCATION means that of another batch job.
                .TP
                .B ORRERY_KEEP_WARM
                Seconds for which run, mpirun, mpiexec and orterun leave their run\\-time and its daemons alive, for the next one to use.
                .TP
                .B ORRERY_DIALECT
                For mpirun, mpiexec and orterun: openmpi, hydra or pals.
                .TP
                .B ORRERY_JAVA_HOME
                The Java that Orrery runs on.
                .TP
                .BI ORRERY_MCA_ name
                Sets a variable, as in ~/.orrery/mca\\-params.conf.
                .B orrery info \\-\\-all
                lists them.
                """;
    }

    private static String row(Option<?> option) {
        return ".TP\n.B " + escape(option.usage()) + "\n" + escape(option.help()) + "\n";
    }

    private static String escape(String text) {
        return text.replace("\\", "\\e").replace("-", "\\-").replaceAll("(?m)^[.']", "\\\\&$0");
    }
}
