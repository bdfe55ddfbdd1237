package io.orrery.dvm.commands;

import io.orrery.base.ProblemException;
import io.orrery.base.RawText;
import io.orrery.cli.options.Option;
import io.orrery.cli.options.OptionTable;
import io.orrery.cli.options.Usage;
import io.orrery.command.Invocation;
import io.orrery.dvm.report.HtmlReport;
import io.orrery.headline.Headline;
import io.orrery.support.Reasons;
import io.orrery.support.Umask;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** {@code orrery report}, in the DVM. */
final class ReportCommand {
    static final OptionTable<ReportCommand> OPTIONS = new OptionTable<>(
            Usage.of(
                    "orrery report",
                    "",
                    "Draw the DVM's jobs, its use and its failures on one web page",
                    "The page needs no network, and holds no script.",
                    "orrery report --html campaign.html"),
            List.of(Option.of(
                    "--html FILE",
                    "Write the page to this file, or with - to standard output",
                    (command, words) -> command.file = Option.nonEmpty(words))));

    private String file = "";

    private ReportCommand() {}

    static CompletableFuture<Integer> execute(Request request) {
        Invocation invocation = request.invocation();
        var command = new ReportCommand();
        OPTIONS.parseAll(invocation, command, 0, 0);
        if (command.file.isEmpty()) {
            throw new ProblemException("report lacks its file", "", "orrery report --html campaign.html");
        }
        var report = new HtmlReport(request.dvm(), Clock.systemUTC());
        try {
            command.write(report, invocation);
        } catch (IOException e) {
            throw new ProblemException(
                    Headline.CANNOT_WRITE.with(command.file),
                    Reasons.of(e),
                    "give --html a path that you can write to");
        }
        return CompletableFuture.completedFuture(0);
    }

    private void write(HtmlReport report, Invocation invocation) throws IOException {
        if (file.equals("-")) {
            report.writeHtml(invocation.out());
            return;
        }
        Path path = RawText.resolve(invocation.directory(), invocation.invoker().localPath(file));
        new Umask(invocation.invoker().limits().umask()).createIfMissing(path);
        try (OutputStream out = Files.newOutputStream(path)) {
            report.writeHtml(out);
        }
    }
}
