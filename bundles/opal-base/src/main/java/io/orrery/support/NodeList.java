package io.orrery.support;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Expands lists of host names as Slurm writes them: {@code n[01-02,07],rack[1-2]n[1-4]}. */
public final class NodeList {
    /** Far above the largest machine. */
    public static final int MAX_NODES = 1_000_000;

    private static final int MAX_NAME_LENGTH = 255;
    private static final int MAX_DIGITS = 18;

    private NodeList() {}

    /** Splits at the commas and blanks that are outside brackets. */
    public static List<String> items(String list) {
        var items = new ArrayList<String>();
        boolean inBrackets = false;
        for (int start = 0, i = 0; i <= list.length(); i++) {
            char c = i < list.length() ? list.charAt(i) : ',';
            inBrackets = c == '[' || (inBrackets && c != ']' && i < list.length());
            if (!inBrackets && (c == ',' || Character.isWhitespace(c))) {
                if (i > start) {
                    items.add(list.substring(start, i));
                }
                start = i + 1;
            }
        }
        return items;
    }

    /**
     * Returns the names in order; the last brackets of a name vary fastest.
     *
     * @throws IllegalArgumentException with the reason, if the list is malformed or too long
     */
    public static List<String> expand(String list) {
        var names = new ArrayList<String>();
        for (String item : items(list)) {
            List<String> expanded = List.of("");
            int at = 0;
            for (int open = item.indexOf('['); open >= 0; open = item.indexOf('[', at)) {
                int close = item.indexOf(']', open);
                if (close < 0) {
                    throw new IllegalArgumentException("'" + item + "' lacks a ]");
                }
                int room = (MAX_NODES - names.size()) / expanded.size();
                expanded = product(
                        expanded, item.substring(at, open), numbers(item.substring(open + 1, close), item, room));
                at = close + 1;
            }
            names.addAll(product(expanded, item.substring(at), List.of("")));
            if (names.size() > MAX_NODES) {
                throw tooMany(item);
            }
        }
        for (String name : names) {
            requireHostName(name);
        }
        return names;
    }

    /**
     * Checks a name or an address. It may not start with a dash, which ssh would take for an option.
     *
     * @throws IllegalArgumentException if it is neither
     */
    public static void requireHostName(String name) {
        boolean valid = !name.isEmpty() && name.length() <= MAX_NAME_LENGTH && !name.startsWith("-");
        for (int i = 0; valid && i < name.length(); i++) {
            char c = name.charAt(i);
            valid = (c < 0x80 && Character.isLetterOrDigit(c)) || "._-:%".indexOf(c) >= 0;
        }
        if (!valid) {
            throw notAName(name);
        }
    }

    /** Returns whether a name or an address means whichever host uses it. */
    public static boolean isLoopback(String name) {
        // Each job asks this of each of its nodes, so a pattern is compiled only for an address.
        String label = name.toLowerCase(Locale.ROOT).split("\\.", 2)[0];
        return label.equals("localhost")
                || label.equals("ip6-localhost")
                || name.equals("::1")
                || (label.equals("127") && name.matches("127(\\.\\d+){3}"));
    }

    private static List<String> product(List<String> heads, String middle, List<String> tails) {
        var names = new ArrayList<String>();
        for (String head : heads) {
            if (head.length() + middle.length() > MAX_NAME_LENGTH) {
                throw notAName(head + middle);
            }
            for (String tail : tails) {
                names.add(head + middle + tail);
            }
        }
        return names;
    }

    /** The lower end of a range gives the width that its numbers are padded to. */
    private static List<String> numbers(String ranges, String item, int room) {
        var numbers = new ArrayList<String>();
        for (String range : ranges.split(",", -1)) {
            String[] ends = range.strip().split("-", 2);
            long low = number(ends[0], item);
            long high = number(ends[ends.length - 1], item);
            if (high < low) {
                throw new IllegalArgumentException("the range " + range + " in '" + item + "' runs backwards");
            }
            if (high - low >= room - numbers.size()) {
                throw tooMany(item);
            }
            for (long number = low; number <= high; number++) {
                String digits = Long.toString(number);
                numbers.add("0".repeat(Math.max(0, ends[0].length() - digits.length())) + digits);
            }
        }
        return numbers;
    }

    private static long number(String digits, String item) {
        if (!Ranges.isNumber(digits, MAX_DIGITS)) {
            throw new IllegalArgumentException("'" + digits + "' in '" + item + "' is not a number");
        }
        return Long.parseLong(digits);
    }

    private static IllegalArgumentException notAName(String name) {
        return new IllegalArgumentException("'"
                + (name.length() > MAX_NAME_LENGTH ? name.substring(0, 40) + "..." : name) + "' is not a host name");
    }

    private static IllegalArgumentException tooMany(String item) {
        return new IllegalArgumentException("'" + item + "' passes the limit of " + MAX_NODES + " nodes");
    }

    /** Returns names in few words, as in {@code n[01-03,07],login}. What would not fit a line is only counted. */
    public static String abridge(Collection<String> names) {
        var numbers = new LinkedHashMap<String, BitSet>();
        for (String name : names) {
            Matcher numbered = Pattern.compile("(.*\\D)(\\d{1,6})").matcher(name);
            if (numbered.matches()) {
                // Names of one width share a pattern, so that their zeros survive.
                numbers.computeIfAbsent(
                                numbered.group(1).replace("%", "%%") + "[%0"
                                        + numbered.group(2).length() + "d",
                                first -> new BitSet())
                        .set(Integer.parseInt(numbered.group(2)));
            } else {
                numbers.put(name, new BitSet());
            }
        }
        var text = new StringJoiner(",");
        numbers.forEach((pattern, set) -> text.add(set.isEmpty() ? pattern : fold(pattern, set)));
        String all = text.toString();
        int cut = all.indexOf(',', 50);
        return cut < 0 ? all : all.substring(0, cut) + ",... (" + names.size() + " hosts)";
    }

    private static String fold(String pattern, BitSet numbers) {
        if (numbers.cardinality() == 1) {
            return pattern.replace("[", "").formatted(numbers.nextSetBit(0));
        }
        int digits = pattern.indexOf('[') + 1;
        return pattern.substring(0, digits).replace("%%", "%")
                + Pattern.compile("\\d+")
                        .matcher(Ranges.format(numbers))
                        .replaceAll(number -> pattern.substring(digits).formatted(Integer.valueOf(number.group())))
                + "]";
    }
}
