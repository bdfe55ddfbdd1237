package io.orrery.selector;

import io.orrery.base.Problem;
import java.io.Reader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.configuration2.PropertiesConfiguration;

/** Gives Commons Configuration the syntax of Open MPI's parameter files, in which values are literal. */
final class ParameterReader extends PropertiesConfiguration.PropertiesReader {
    private static final Pattern ASSIGNMENT = Pattern.compile("([\\w.-]+)\\s*=(.*)", Pattern.DOTALL);
    private static final String WORD = "(\"[^\"]*\"|'[^']*'|\\S+)";
    private static final Pattern OPTION =
            Pattern.compile("--?(?:mca\\s+([\\w.-]+)\\s+" + WORD + "|x\\s+(\\w+)(?:\\s*=\\s*" + WORD + "?)?)(?=\\s|$)");

    private final List<String> lines;
    private final String fileName;
    private final boolean tune;
    private final Map<String, Integer> lineOfName = new HashMap<>();
    private final List<String> exports = new ArrayList<>();
    private final List<Problem> badLines = new ArrayList<>();
    private int lineNumber;
    private int openCommentLine;
    private String rest = "";
    private String name = "";
    private String value = "";

    ParameterReader(List<String> lines, String fileName, boolean tune) {
        super(Reader.nullReader());
        this.lines = lines;
        this.fileName = fileName;
        this.tune = tune;
    }

    @Override
    public boolean nextProperty() {
        while (skipToStatement()) {
            Matcher option = OPTION.matcher(rest);
            Matcher assignment = ASSIGNMENT.matcher(rest);
            if (tune && option.lookingAt()) {
                rest = rest.substring(option.end());
                if (option.group(1) != null) {
                    return found(option.group(1), unquote(option.group(2)));
                }
                boolean hasValue = option.group().contains("=");
                exports.add(option.group(3)
                        + (hasValue ? "=" + unquote(Objects.requireNonNullElse(option.group(4), "")) : ""));
            } else if (assignment.matches()) {
                rest = "";
                return found(assignment.group(1), assignment.group(2).strip());
            } else {
                reject(lineNumber, "'" + rest + "' is not an assignment");
                rest = "";
            }
        }
        if (openCommentLine > 0) {
            reject(openCommentLine, "the comment that starts with /* is never closed");
        }
        return false;
    }

    /** Passes over blanks and comments. Returns false at the end of the file. */
    private boolean skipToStatement() {
        while (true) {
            if (openCommentLine > 0) {
                int end = rest.indexOf("*/");
                rest = end < 0 ? "" : rest.substring(end + 2);
                openCommentLine = end < 0 ? openCommentLine : 0;
            }
            rest = rest.strip();
            if (rest.startsWith("/*")) {
                openCommentLine = lineNumber;
                rest = rest.substring(2);
            } else if (!rest.isEmpty() && !rest.startsWith("#") && !rest.startsWith("//")) {
                return true;
            } else if (lineNumber < lines.size()) {
                rest = lines.get(lineNumber++);
            } else {
                return false;
            }
        }
    }

    private boolean found(String foundName, String foundValue) {
        name = foundName;
        value = foundValue;
        lineOfName.put(name, lineNumber);
        return true;
    }

    private void reject(int line, String cause) {
        String forms = tune ? "write name = value, -mca NAME VALUE or -x VAR=VALUE" : "write name = value";
        badLines.add(new Problem(
                "bad line in parameter file " + fileName + ":" + line, cause, forms + ", or start the line with #"));
    }

    private static String unquote(String word) {
        boolean quoted = word.length() > 1 && "\"'".indexOf(word.charAt(0)) >= 0 && word.endsWith(word.substring(0, 1));
        return quoted ? word.substring(1, word.length() - 1) : word;
    }

    @Override
    public String getPropertyName() {
        return name;
    }

    @Override
    public String getPropertyValue() {
        return value;
    }

    int lineOf(String assigned) {
        return lineOfName.getOrDefault(assigned, 0);
    }

    List<String> exports() {
        return exports;
    }

    List<Problem> badLines() {
        return badLines;
    }
}
