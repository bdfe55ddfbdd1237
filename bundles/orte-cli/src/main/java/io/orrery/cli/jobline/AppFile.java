package io.orrery.cli.jobline;

import io.orrery.support.LiteralText;
import io.orrery.support.TextFile;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * An appfile's words. As in Open MPI, nothing is quoted, and a comment starts even within a word. That surprises people,
 * so it gets a warning.
 *
 * @param lines the words of each line
 */
record AppFile(List<List<String>> lines, List<String> warnings) {
    private static final Pattern COMMENT = Pattern.compile("#|//");

    /** What is dropped as a comment but was probably a path, as in //server/share, or a value, as in --color #fff. */
    private static final Pattern NO_COMMENT = Pattern.compile("//\\S+/.*|#\\p{XDigit}+(\\s+-.*|\\s*)");

    private static final Pattern SHELL_WORD = Pattern.compile("[12&]?>.*|<.*|\\|\\|?|&&?|;|~/.*");

    static AppFile parse(List<String> text, String name) {
        var lines = new ArrayList<List<String>>();
        var warnings = new ArrayList<String>();
        for (String line : text) {
            Matcher comment = COMMENT.matcher(line);
            int end = comment.find() ? comment.start() : line.length();
            List<String> words = TextFile.words(line.substring(0, end));
            lines.add(words);
            if (words.isEmpty()) {
                continue;
            }
            String where = name + ":" + lines.size() + ": ";
            String dropped = line.substring(end);
            if (!dropped.isEmpty()
                    && (!Character.isWhitespace(line.charAt(end - 1))
                            || NO_COMMENT.matcher(dropped).matches())) {
                warnings.add(where + "'" + dropped.strip() + "' is dropped from '" + line.strip() + "': "
                        + comment.group() + " starts a comment anywhere; use a script, or the command line");
            }
            doubt(words)
                    .ifPresent(reason ->
                            warnings.add(where + "'" + String.join(" ", words) + "' is taken as it stands: " + reason));
        }
        return new AppFile(lines, LiteralText.abridge(warnings, name));
    }

    private static Optional<String> doubt(List<String> words) {
        String line = String.join(" ", words);
        if (LiteralText.hasQuotes(line)) {
            return Optional.of(
                    "its quotes are passed on, and it is split at every blank; use a script, or the command line");
        }
        return LiteralText.doubt(line)
                .or(() -> words.stream()
                        .filter(SHELL_WORD.asMatchPredicate())
                        .findFirst()
                        .map(word -> "no shell reads it, so '" + word + "' is a plain word"));
    }
}
