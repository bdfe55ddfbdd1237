package io.orrery.cli.doctor;

import io.orrery.base.Problem;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Takes the values of environment variables out of a report, which quotes messages that anything may have written. A
 * secret can have any name, so every long value goes, unless its variable is known to describe the machine or the job.
 */
final class Redactor {
    private static final Pattern SECRET_NAME =
            Pattern.compile("TOKEN|SECRET|PASS|PW$|_PWD|KEY|CRED|AUTH|COOKIE|JWT", Pattern.CASE_INSENSITIVE);
    private static final Pattern HARMLESS_NAME = Pattern.compile(
            "(LD_LIBRARY_|MAN)?PATH|HOME|(OLD)?PWD|_|USER|LOGNAME|HOST(NAME)?|SHELL|TERM|LANG|LC_\\w+|TMPDIR|(ORRERY_)?(JAVA_)?(HOME|HINT)|(SLURMD?|PBS|LSB|SGE|SLINGSHOT)_\\w+");

    /** Variables whose values are only lists of components or of ports. */
    private static final Pattern SELECTION = Pattern.compile("(ORRERY|OMPI)_MCA_([a-z]+|wireup_base_ports)");

    /** These split a command line, a list or a URL into pieces, any of which a message may quote alone. */
    private static final Pattern SEPARATORS = Pattern.compile("[\\s=,;:@/?&'\"]+");

    /** Shorter ones would match ordinary words and numbers. */
    private static final int SHORTEST_SECRET = 4;

    private static final int SHORTEST_VALUE = 8;

    /** Longest first, so that no piece of a value is left when a shorter one is inside it. */
    private final SortedMap<String, String> nameByValue =
            new TreeMap<>(Comparator.comparingInt(String::length).reversed().thenComparing(Comparator.naturalOrder()));

    Redactor(Map<String, String> environment) {
        environment.forEach((name, value) -> {
            if (SECRET_NAME.matcher(name).find()) {
                add(name, value, SHORTEST_SECRET, piece -> piece.length() >= SHORTEST_VALUE);
            } else if (!HARMLESS_NAME.matcher(name).matches()
                    && !SELECTION.matcher(name).matches()
                    && !isSystemPath(value)) {
                add(
                        name,
                        value,
                        SHORTEST_VALUE,
                        piece -> piece.length() >= SHORTEST_VALUE
                                && (name.contains("_MCA_") || hasLetterAndDigit(piece)));
            }
        });
    }

    private void add(String name, String value, int shortest, Predicate<String> mayBeSecret) {
        if (value.strip().length() >= shortest) {
            nameByValue.put(value.strip(), name);
        }
        SEPARATORS.splitAsStream(value).filter(mayBeSecret).forEach(piece -> nameByValue.putIfAbsent(piece, name));
    }

    private static boolean hasLetterAndDigit(String text) {
        return text.chars().anyMatch(Character::isDigit) && text.chars().anyMatch(Character::isLetter);
    }

    /** Modules set many such variables, and the report must say where libraries are. */
    private static boolean isSystemPath(String value) {
        return Stream.of("/usr/", "/opt/", "/lib/", "/lib64/", "/bin/", "/etc/").anyMatch(value::startsWith)
                && value.chars().noneMatch(c -> c == ' ' || c == '=');
    }

    /** Returns the text with {@code ${NAME}} in place of each value. */
    String hide(String text) {
        var hidden = new StringBuilder();
        List<String> present =
                nameByValue.keySet().stream().filter(text::contains).toList();
        for (int at = 0; at < text.length(); ) {
            int start = at;
            Optional<String> value = present.stream()
                    .filter(each -> text.startsWith(each, start))
                    .findFirst();
            hidden.append(value.map(each -> "${" + nameByValue.get(each) + "}").orElse(text.substring(at, at + 1)));
            at += value.map(String::length).orElse(1);
        }
        return hidden.toString();
    }

    Problem hide(Problem problem) {
        return new Problem(hide(problem.what()), hide(problem.cause()), hide(problem.remedy()));
    }
}
