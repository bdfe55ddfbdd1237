package io.orrery.cli.jobline;

import io.orrery.base.Problem;
import io.orrery.base.ProblemException;
import io.orrery.base.RawText;
import io.orrery.cli.options.OptionTable;
import io.orrery.command.Invocation;
import io.orrery.support.Dialect;
import io.orrery.support.TextFile;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;

/** Reads {@code [options] program [arguments] [: ...]}, from the command line and from an appfile. */
public final class JobLineParser {
    private static final String SEPARATOR = ":";

    private final OptionTable<JobLine> options;

    public JobLineParser(OptionTable<JobLine> options) {
        this.options = options;
    }

    /** Returns the options before the first program, unless they are wrong. Whoever reads the whole line gives its warnings and its errors. */
    public static Optional<JobLine> peek(Invocation invocation, Dialect dialect, OptionTable<JobLine> options) {
        var line = new JobLine(invocation.silenced(), dialect);
        try {
            options.parse(new ArrayDeque<>(invocation.arguments()), line, line.invocation);
            return Optional.of(line);
        } catch (ProblemException e) {
            return Optional.empty();
        }
    }

    /** Fills the line from its invocation's arguments, and returns it. */
    public JobLine parse(JobLine line) {
        Invocation invocation = line.invocation;
        var words = new ArrayDeque<>(invocation.arguments());
        options.parse(words, line, line.invocation);
        if (line.appFile.isEmpty()) {
            parsePrograms(words, line, new JobLine.Part());
            if (!line.hasPrograms()) {
                throw noProgram("none follows the options");
            }
        } else {
            if (!words.isEmpty()) {
                line.warn("ignored '" + String.join(" ", words) + "': the programs come from " + line.appFile);
            }
            parseAppFile(line);
        }
        line.finish();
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
            if (!program.isEmpty()) {
                requireProgramName(program.get(0));
                line.addProgram(program, defaults);
            } else if (!line.part.isEmpty()) {
                // A stray colon, as a loop leaves, is harmless; options that no program gets are not.
                throw noProgram("none follows the options");
            }
            if (words.poll() == null) {
                return;
            }
            options.parse(words, line, line.invocation);
        }
    }

    private void requireProgramName(String name) {
        if (name.isEmpty()) {
            throw noProgram("its name is empty");
        }
        if (name.length() > 1
                && Character.getType(name.charAt(0)) == Character.DASH_PUNCTUATION
                && name.charAt(0) != '-') {
            throw new ProblemException(
                    "unknown option " + name,
                    String.format("it starts with U+%04X, a dash from typeset text", (int) name.charAt(0)),
                    "type it with - or --");
        }
    }

    private ProblemException noProgram(String cause) {
        return new ProblemException("no program to run", cause, options.usage().command() + " -n 4 ./app");
    }

    private void parseAppFile(JobLine line) {
        String name = line.appFile;
        JobLine.Part defaults = line.part;
        line.appFile = "";
        line.inAppFile = true;
        line.part = new JobLine.Part();
        List<String> lines;
        try (var watch = new AcceptanceWatch(line)) {
            lines = TextFile.lines(
                    RawText.resolve(
                            line.invocation.directory(),
                            line.invocation.invoker().localPath(name)),
                    "appfile");
        }
        AppFile file = AppFile.parse(lines, name);
        file.warnings().forEach(line::warn);
        for (int i = 0; i < lines.size(); i++) {
            var words = new ArrayDeque<>(file.lines().get(i));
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
        if (!line.hasPrograms()) {
            throw new ProblemException(
                    "no program to run", "the appfile " + name + " names none", "add a line such as: -n 4 ./app");
        }
    }
}
