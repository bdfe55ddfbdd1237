package io.orrery.placement.hosts;

import io.orrery.base.ProblemException;
import io.orrery.headline.Headline;
import io.orrery.ras.Allocation;
import io.orrery.support.NodeList;
import io.orrery.support.TextFile;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads host lists in Open MPI's dialect ({@code host slots=2}) and in Hydra's ({@code host:2}). */
public final class HostSyntax {
    private static final Set<String> SLOT_KEYS = Set.of("slots", "cpu", "count");
    private static final Set<String> USER_KEYS = Set.of("username", "user_name", "user");

    private final List<HostEntry> entries = new ArrayList<>();
    private final Map<String, String> firstMention = new HashMap<>();

    private HostSyntax() {}

    /** Reads the value of {@code --host}. */
    public static List<HostEntry> parseOption(String list) {
        var syntax = new HostSyntax();
        try {
            for (String item : NodeList.items(list)) {
                syntax.add(item, Map.of(), "--host");
            }
            if (syntax.entries.isEmpty()) {
                throw new IllegalArgumentException("'" + list + "' names no host");
            }
        } catch (IllegalArgumentException e) {
            throw new ProblemException(
                    Headline.INVALID_VALUE.with("--host"),
                    String.valueOf(e.getMessage()),
                    "write a list such as a,b:4,user@c");
        }
        return syntax.entries;
    }

    public static List<HostEntry> parseFile(List<String> lines, String file) {
        var syntax = new HostSyntax();
        List<String> stripped = Comments.strip(lines, "hostfile " + file);
        for (int i = 0; i < stripped.size(); i++) {
            String line = stripped.get(i);
            List<String> words = TextFile.words(
                    line.contains("::") ? line : line.replace(" :", ":").replace(": ", ":"));
            String where = file + ":" + (i + 1);
            try {
                if (!words.isEmpty()) {
                    syntax.add(words.get(0), keys(words.subList(1, words.size())), where);
                }
            } catch (IllegalArgumentException e) {
                throw new ProblemException(
                        Headline.BAD_LINE.with("hostfile " + where),
                        String.valueOf(e.getMessage()),
                        "write [user@]host [slots=N] [max_slots=N], or host:N");
            }
        }
        return syntax.entries;
    }

    /** Returns the values by {@code slots}, {@code max} and {@code user}, whichever way those are spelt. */
    private static Map<String, String> keys(List<String> words) {
        var values = new HashMap<String, String>();
        for (String word : words) {
            String[] pair = word.split("=", 2);
            String key = pair[0].toLowerCase(Locale.ROOT).replace('-', '_');
            String counted = key.startsWith("max_")
                    ? key.substring(4)
                    : key.endsWith("_max") ? key.substring(0, key.length() - 4) : key;
            if (pair.length < 2 || !(SLOT_KEYS.contains(counted) || USER_KEYS.contains(key))) {
                throw new IllegalArgumentException("'" + word + "' is not one of slots=, max_slots= and username=");
            }
            if (values.put(USER_KEYS.contains(key) ? "user" : counted.equals(key) ? "slots" : "max", pair[1]) != null) {
                throw new IllegalArgumentException("'" + word + "' repeats a setting of this line");
            }
        }
        return values;
    }

    private void add(String word, Map<String, String> keys, String where) {
        int slots = count(keys.get("slots"));
        int maxSlots = count(keys.get("max"));
        if (word.startsWith("+")) {
            addRelative(word.toLowerCase(Locale.ROOT), slots, where);
            return;
        }
        String mark = word.startsWith("^") ? "^" : "";
        int at = word.lastIndexOf('@');
        String user = at < 0 ? keys.getOrDefault("user", "") : word.substring(mark.length(), at);
        requireUserName(user);
        String host = word.substring(Math.max(at + 1, mark.length()));
        // An IPv6 address has several colons, and takes a count only in brackets.
        int colon = host.lastIndexOf(':');
        if (colon >= 0 && (host.indexOf(':') == colon || host.startsWith("]", colon - 1))) {
            if (slots != 0) {
                throw new IllegalArgumentException("'" + word + "' and slots= both give a count");
            }
            slots = count(host.substring(colon + 1));
            host = host.substring(0, colon);
        }
        if (maxSlots != 0 && maxSlots < slots) {
            throw new IllegalArgumentException("max_slots=" + maxSlots + " is below the " + slots + " slots");
        }
        for (String name : names(host)) {
            String earlier = firstMention.putIfAbsent(mark + name.toLowerCase(Locale.ROOT), where);
            if (earlier != null && keys.containsKey("slots")) {
                throw new IllegalArgumentException("'" + name + "' is already listed at " + earlier + ", so slots="
                        + slots + " could add to its slots or replace them");
            }
            entries.add(new HostEntry(mark + name, user, slots == 0 ? maxSlots : slots, maxSlots, where));
        }
        if (entries.size() > RankLimit.MAX || firstMention.size() > NodeList.MAX_NODES) {
            throw new IllegalArgumentException("'" + word + "' passes the limit of " + NodeList.MAX_NODES + " nodes");
        }
    }

    /** Empty stands for our own. A name may not start with a dash, which ssh would take for an option. */
    static void requireUserName(String user) {
        if (!user.isEmpty() && !user.matches("[\\w.][\\w.@$-]*")) {
            throw new IllegalArgumentException("'" + user + "' is not a user name");
        }
    }

    private static List<String> names(String host) {
        if (host.contains(":")) {
            String address = host.startsWith("[") && host.endsWith("]") ? host.substring(1, host.length() - 1) : host;
            if (!address.matches("[0-9a-fA-F:.]+(%[\\w.-]+)?")
                    || !(address.contains("::") || address.split(":").length == 8)) {
                throw new IllegalArgumentException("'" + host + "' is neither host:N nor an IPv6 address");
            }
            return List.of(address);
        }
        List<String> names = NodeList.expand(host);
        if (names.isEmpty()) {
            throw new IllegalArgumentException("a host's name is missing");
        }
        return names;
    }

    private void addRelative(String word, int slots, String where) {
        if (!word.matches("\\+n\\d{1,7}(:\\d+)?|\\+e(:\\d{1,7})?")) {
            throw new IllegalArgumentException("'" + word + "' is not one of +n<i>, +e and +e:<k>");
        }
        String[] parts = word.startsWith("+n") ? word.split(":") : new String[] {word};
        entries.add(new HostEntry(parts[0], "", parts.length > 1 ? count(parts[1]) : slots, 0, where));
    }

    private static int count(@Nullable String word) {
        return word == null ? 0 : Allocation.parseCount(word);
    }
}
