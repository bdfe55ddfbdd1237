package io.orrery.placement.hosts;

import io.orrery.support.NodeList;
import io.orrery.support.Ranges;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads ORTE's compressed node lists, such as {@code nid[3:1-3,7],login}. */
public final class NodeRegex {
    private static final int MAX_WIDTH = 18;

    private NodeRegex() {}

    /** @throws IllegalArgumentException with the reason, if it is malformed */
    public static List<String> expand(String regex) {
        if (regex.startsWith(",") || regex.endsWith(",") || regex.contains(",,")) {
            throw new IllegalArgumentException("it has an empty item");
        }
        // With each range padded to its width, it is a list as Slurm writes them.
        return NodeList.expand(Pattern.compile("\\[([^\\]]*)]").matcher(regex).replaceAll(brackets -> {
            String[] parts = brackets.group(1).split(":", 2);
            if (parts.length < 2 || !Ranges.isNumber(parts[0], 2) || Integer.parseInt(parts[0]) > MAX_WIDTH) {
                throw new IllegalArgumentException(
                        "'" + brackets.group() + "' does not start with a width and a colon");
            }
            int width = Integer.parseInt(parts[0]);
            String padded = Pattern.compile("\\d+")
                    .matcher(parts[1])
                    .replaceAll(number ->
                            "0".repeat(Math.max(0, width - number.group().length())) + number.group());
            return Matcher.quoteReplacement("[" + padded + "]");
        }));
    }
}
