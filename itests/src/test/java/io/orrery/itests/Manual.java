package io.orrery.itests;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The examples in the README and in docs/. */
final class Manual {
    static final Path ROOT = Path.of("..").toAbsolutePath().normalize();

    private Manual() {}

    static List<String> pages() throws IOException {
        try (Stream<Path> pages = Files.list(ROOT.resolve("docs"))) {
            return Stream.concat(Stream.of("README.md"), pages.map(page -> "docs/" + page.getFileName()))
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
}
