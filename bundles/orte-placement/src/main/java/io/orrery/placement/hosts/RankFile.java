package io.orrery.placement.hosts;

import io.orrery.base.ProblemException;
import io.orrery.headline.Headline;
import io.orrery.support.NodeList;
import io.orrery.support.Ranges;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Says where each rank runs: {@code rank 0=host slot=1:2-3}.
 *
 * @param lines by rank
 */
public record RankFile(String name, SortedMap<Integer, Line> lines) {
    private static final Pattern LINE =
            Pattern.compile("rank ?(\\S*?)=(?:(\\S+)@)?(\\S+)(?: slots?=(.*))?", Pattern.CASE_INSENSITIVE);

    /** @param cpus empty for an unbound rank */
    public record Line(HostEntry host, List<SlotList.Part> cpus) {}

    public static RankFile parse(List<String> text, String file) {
        var lines = new TreeMap<Integer, Line>();
        List<String> stripped = Comments.strip(text, "rankfile " + file);
        for (int i = 0; i < stripped.size(); i++) {
            String where = file + ":" + (i + 1);
            try {
                if (!stripped.get(i).isEmpty()) {
                    add(stripped.get(i), where, lines);
                }
            } catch (IllegalArgumentException e) {
                throw new ProblemException(
                        Headline.BAD_LINE.with("rankfile " + where),
                        String.valueOf(e.getMessage()),
                        "write rank N=host slot=CORES, or slot=SOCKET:CORES");
            }
        }
        if (lines.isEmpty()) {
            throw new ProblemException(
                    Headline.BAD_RANKFILE.with(file + " places no rank"),
                    "it has only blank lines and comments",
                    "add a line such as: rank 0=localhost slot=0");
        }
        return new RankFile(file, lines);
    }

    private static void add(String text, String where, Map<Integer, Line> lines) {
        Matcher line = LINE.matcher(text);
        if (!line.matches()) {
            throw new IllegalArgumentException("'" + text + "' is not of that form");
        }
        if (!Ranges.isNumber(line.group(1), 7)) {
            throw new IllegalArgumentException("'" + line.group(1) + "' is not a rank below " + RankLimit.MAX);
        }
        String host = line.group(3);
        if (host.matches("\\+[nN]\\d{1,7}")) {
            host = host.toLowerCase(Locale.ROOT);
        } else {
            NodeList.requireHostName(host);
        }
        String user = Objects.requireNonNullElse(line.group(2), "");
        HostSyntax.requireUserName(user);
        Line earlier = lines.put(
                Integer.valueOf(line.group(1)),
                new Line(
                        new HostEntry(host, user, 0, 0, where),
                        line.group(4) == null ? List.of() : SlotList.parse(line.group(4))));
        if (earlier != null) {
            throw new IllegalArgumentException("rank " + line.group(1) + " is already placed at "
                    + earlier.host().where());
        }
    }

    /** Returns a mention for each rank. */
    public List<HostEntry> hosts() {
        return lines.values().stream().map(Line::host).toList();
    }
}
