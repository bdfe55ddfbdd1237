package io.orrery.support;

import io.orrery.base.RawText;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Finds what the author of a file probably expected a shell to interpret, or never meant to type. */
public final class LiteralText {
    /** A generated file may make the same mistake on every line. */
    private static final int MAX_WARNINGS = 10;

    private record Doubt(Pattern pattern, String reason) {
        Doubt(String pattern, String reason) {
            this(Pattern.compile(pattern), reason);
        }
    }

    private static final List<Doubt> DOUBTS = List.of(
            new Doubt("[\u201C-\u201F]|(^|[\\s=])[\u2018-\u201B]", "its curly quotes are passed on, and quote nothing"),
            new Doubt("(^|\\s)-?[\u2010-\u2015\u2212]\\S", "it has a typographic dash where - may be meant"),
            new Doubt("\\\\(\\s|$)", "its backslash is passed on, and joins neither words nor lines"),
            new Doubt("\\$[A-Za-z_{(]|`", "no shell reads it, so nothing is expanded"));

    private static final Pattern QUOTED = Pattern.compile("(^|[\\s=])[\"']");

    private LiteralText() {}

    /** Returns why text that is taken as it stands may not be what was meant. */
    public static Optional<String> doubt(String text) {
        if (!RawText.visible(text).equals(text)) {
            return Optional.of("it holds an invisible character");
        }
        return DOUBTS.stream()
                .filter(doubt -> doubt.pattern.matcher(text).find())
                .map(Doubt::reason)
                .findFirst();
    }

    /** Returns whether a word or a value in it starts with a straight quote. */
    public static boolean hasQuotes(String text) {
        return QUOTED.matcher(text).find();
    }

    /** Returns the first few of a file's warnings, and a count of the rest. */
    public static List<String> abridge(List<String> warnings, String file) {
        if (warnings.size() <= MAX_WARNINGS) {
            return warnings;
        }
        var first = new ArrayList<>(warnings.subList(0, MAX_WARNINGS));
        first.add(file + " has " + (warnings.size() - MAX_WARNINGS) + " more such warnings");
        return first;
    }
}
