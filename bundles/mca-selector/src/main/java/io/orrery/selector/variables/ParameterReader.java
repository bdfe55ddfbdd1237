package io.orrery.selector.variables;

import io.orrery.base.Problem;
import io.orrery.headline.Headline;
import io.orrery.support.LiteralText;
import java.io.IOException;
import java.io.Reader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.configuration2.PropertiesConfiguration;
import org.jspecify.annotations.Nullable;

/**
 * Gives Commons Configuration the syntax of Open MPI's parameter files. Unlike in a properties file, a value is literal:
 * there are no escapes and no continuation lines.
 */
final class ParameterReader extends PropertiesConfiguration.PropertiesReader {
    private static final Pattern ASSIGNMENT = Pattern.compile("([\\w.-]+)\\s*=(.*)", Pattern.DOTALL);
    private static final String WORD = "(\"[^\"]*\"|'[^']*'|\\S+)";
    private static final Pattern OPTION =
            Pattern.compile("--?(?:mca\\s+([\\w.-]+)\\s+" + WORD + "|x\\s+(\\w+)(?:\\s*=\\s*" + WORD + "?)?)(?=\\s|$)");

    private static final Pattern COMMENT = Pattern.compile("#|\\s(//|/\\*|;\\s)");

    private final String fileName;
    private final boolean tune;
    private final Map<String, Integer> lineOfName = new HashMap<>();
    private final List<String> exports = new ArrayList<>();
    private final List<Problem> badLines = new ArrayList<>();
    private final List<String> warnings = new ArrayList<>();
    /** The line on which a block comment started that has not ended yet, or 0. */
    private int openCommentLine;

    /** What is left of the current line. */
    private String rest = "";

    ParameterReader(Reader text, String fileName, boolean tune) {
        super(text);
        this.fileName = fileName;
        this.tune = tune;
    }

    /** Returns the next assignment as {@code name=value}, or null at the end. It notes exports and bad lines on the way. */
    @Override
    public @Nullable String readProperty() throws IOException {
        while (skipToStatement()) {
            Matcher option = OPTION.matcher(rest);
            Matcher assignment = ASSIGNMENT.matcher(rest);
            if (tune && option.lookingAt()) {
                rest = rest.substring(option.end());
                LiteralText.doubt(option.group())
                        .ifPresent(reason -> warn("'" + option.group() + "' is taken as it stands", reason));
                if (option.group(1) != null) {
                    return option.group(1) + "=" + unquote(option.group(2));
                }
                boolean hasValue = option.group().contains("=");
                exports.add(option.group(3)
                        + (hasValue ? "=" + unquote(Objects.requireNonNullElse(option.group(4), "")) : ""));
            } else if (assignment.matches()) {
                rest = "";
                String name = assignment.group(1);
                String value = assignment.group(2).strip();
                doubt(name, value).ifPresent(reason -> warn(name + " is set to '" + value + "'", reason));
                return name + "=" + value;
            } else {
                reject(getLineNumber(), "'" + rest + "' is not an assignment");
                rest = "";
            }
        }
        if (openCommentLine > 0) {
            reject(openCommentLine, "the comment that starts with /* is never closed");
        }
        return null;
    }

    @Override
    protected void parseProperty(String assignment) {
        int equals = assignment.indexOf('=');
        initPropertyName(assignment.substring(0, equals));
        initPropertyValue(assignment.substring(equals + 1));
        initPropertySeparator("=");
        lineOfName.put(getPropertyName(), getLineNumber());
    }

    @Override
    protected String unescapePropertyName(String name) {
        return name;
    }

    @Override
    protected String unescapePropertyValue(String value) {
        return value;
    }

    /** Passes over blanks and comments. Returns false at the end of the file. */
    private boolean skipToStatement() throws IOException {
        while (true) {
            if (openCommentLine > 0) {
                int end = rest.indexOf("*/");
                rest = end < 0 ? "" : rest.substring(end + 2);
                openCommentLine = end < 0 ? openCommentLine : 0;
            }
            rest = rest.strip();
            if (rest.startsWith("/*")) {
                openCommentLine = getLineNumber();
                rest = rest.substring(2);
            } else if (!rest.isEmpty() && !rest.startsWith("#") && !rest.startsWith("//")) {
                return true;
            } else {
                String line = readLine();
                if (line == null) {
                    return false;
                }
                rest = line;
            }
        }
    }

    private static Optional<String> doubt(String name, String value) {
        if (COMMENT.matcher(value).find()) {
            return Optional.of("a value is the rest of its line, so give a comment a line of its own");
        }
        if (value.startsWith("\"") || value.startsWith("'")) {
            return Optional.of("the quotes are part of the value");
        }
        if (value.endsWith(";") && !name.toLowerCase(Locale.ROOT).startsWith(BaseVariables.ENV_LIST.name())) {
            return Optional.of("the semicolon is part of the value");
        }
        return value.startsWith("=") ? Optional.of("the second = is part of the value") : LiteralText.doubt(value);
    }

    private void warn(String what, String reason) {
        warnings.add(fileName + ":" + getLineNumber() + ": " + what + ": " + reason);
    }

    private void reject(int line, String cause) {
        String forms = tune ? "write name = value, -mca NAME VALUE or -x VAR=VALUE" : "write name = value";
        badLines.add(new Problem(
                Headline.BAD_LINE.with("parameter file " + fileName + ":" + line),
                cause,
                forms + ", or start the line with #"));
    }

    private static String unquote(String word) {
        boolean quoted = word.length() > 1 && "\"'".indexOf(word.charAt(0)) >= 0 && word.endsWith(word.substring(0, 1));
        return quoted ? word.substring(1, word.length() - 1) : word;
    }

    /** Returns the line of a name's last assignment. */
    int lineOf(String assigned) {
        return lineOfName.getOrDefault(assigned, 0);
    }

    List<String> exports() {
        return exports;
    }

    List<String> warnings() {
        return LiteralText.abridge(warnings, fileName);
    }

    List<Problem> badLines() {
        return badLines;
    }
}
