package io.orrery.cli.jobline;

import io.orrery.base.Problem;
import io.orrery.base.ProblemException;
import io.orrery.base.RawText;
import io.orrery.cli.options.OptionTable;
import io.orrery.command.Invocation;
import io.orrery.support.TextFile;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** Reads {@code [options] program [arguments] [: ...]}, from the command line and from an appfile. */
public final class JobLineParser {
    private static final String SEPARATOR = ":";

    private final OptionTable<JobLine> options;

    public JobLineParser(OptionTable<JobLine> options) {
        this.options = options;
    }

    /** Fills the line from its invocation's arguments, and returns it. */
    public JobLine parse(JobLine line) {
        Invocation invocation = line.invocation;
        var words = new ArrayDeque<>(invocation.arguments());
        options.parse(words, line, line.invocation);
        if (line.appFile.isEmpty()) {
            parsePrograms(words, line, new JobLine.Part());
            return line;
        }
        if (!words.isEmpty()) {
            invocation.warn("ignored '" + String.join(" ", words) + "': the programs come from " + line.appFile);
        }
        parseAppFile(line);
        return line;
    }

    /** The first program's options have been read. */
    private void parsePrograms(Deque<String> words, JobLine line, JobLine.Part defaults) {
        while (true) {
            if (!line.appFile.isEmpty()) {
                throw new ProblemException(
                        "--app cannot stand here",
                        "an appfile replaces all the programs of a command line",
                        "put every program in the one appfile");
            }
            var program = new ArrayList<String>();
            while (!words.isEmpty() && !words.element().equals(SEPARATOR)) {
                program.add(words.remove());
            }
            if (program.isEmpty() || program.get(0).isEmpty()) {
                throw new ProblemException(
                        "no program to run",
                        program.isEmpty() ? "none follows the options" : "its name is empty",
                        options.usage().command() + " -n 4 ./app");
            }
            line.addProgram(program, defaults);
            if (words.poll() == null) {
                return;
            }
            options.parse(words, line, line.invocation);
        }
    }

    private void parseAppFile(JobLine line) {
        String name = line.appFile;
        JobLine.Part defaults = line.part;
        line.appFile = "";
        line.part = new JobLine.Part();
        List<String> lines;
        try (var watch = new AcceptanceWatch(line)) {
            lines = TextFile.lines(
                    RawText.resolve(
                            line.invocation.directory(),
                            line.invocation.invoker().localPath(name)),
                    "appfile");
        }
        for (int i = 0; i < lines.size(); i++) {
            var words = new ArrayDeque<>(TextFile.words(lines.get(i).split("#|//", 2)[0]));
            try {
                if (!words.isEmpty()) {
                    options.parse(words, line, line.invocation);
                    parsePrograms(words, line, defaults);
                }
            } catch (ProblemException e) {
                Problem problem = e.problem();
                throw new ProblemException(
                        name + ":" + (i + 1) + ": " + problem.what(), problem.cause(), problem.remedy());
            }
        }
        if (line.programs().isEmpty()) {
            throw new ProblemException(
                    "no program to run",
                    "the appfile " + name + " has only blank lines and comments",
                    "add a line such as: -n 4 ./app");
        }
    }
}
