package io.orrery.itests;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The pages at the top of the repository and in docs/, and their examples. */
final class Manual {
    static final Path ROOT = Path.of("..").toAbsolutePath().normalize();

    private Manual() {}

    static List<String> pages() throws IOException {
        try (Stream<Path> pages = Files.list(ROOT.resolve("docs"))) {
            return Stream.concat(
                            Stream.of("README.md", "CHANGELOG.md", "CONTRIBUTING.md"),
                            pages.map(page -> "docs/" + page.getFileName()))
                    .filter(page -> page.endsWith(".md"))
                    .sorted()
                    .toList();
        }
    }

    static List<String> examples(String page, String language) throws IOException {
        return Pattern.compile("```" + language + "\n(.*?)```", Pattern.DOTALL)
                .matcher(Files.readString(ROOT.resolve(page)))
                .results()
                .map(block -> block.group(1))
                .toList();
    }

    /** Returns the shell examples that need a checkout, or else all others. */
    static List<String> scripts(boolean inCheckout) throws IOException {
        var scripts = new ArrayList<String>();
        for (String page : pages()) {
            scripts.addAll(examples(page, "sh"));
        }
        scripts.removeIf(script -> script.contains("./mvnw") != inCheckout);
        return scripts;
    }

    /** Returns the examples in which each command follows a prompt, and comes before its output. */
    static List<String> sessions() throws IOException {
        var sessions = new ArrayList<String>();
        for (String page : pages()) {
            sessions.addAll(examples(page, "sh-session"));
        }
        return sessions;
    }
}
