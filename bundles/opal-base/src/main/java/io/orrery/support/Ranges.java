package io.orrery.support;

import java.util.BitSet;

/** Sets of numbers, written the way Linux writes CPU lists. */
public final class Ranges {
    private Ranges() {}

    /** Returns whether the text is from one to so many ASCII digits. */
    public static boolean isNumber(String text, int maxDigits) {
        boolean digits = !text.isEmpty() && text.length() <= maxDigits;
        for (int i = 0; digits && i < text.length(); i++) {
            digits = text.charAt(i) >= '0' && text.charAt(i) <= '9';
        }
        return digits;
    }

    /**
     * Reads what {@link #format} writes.
     *
     * @throws IllegalArgumentException if it is malformed, or a number is above the largest
     */
    public static BitSet parse(String list, int largest) {
        var numbers = new BitSet();
        for (String range : list.isEmpty() ? new String[0] : list.split(",", -1)) {
            String[] ends = range.split("-", 2);
            String last = ends[ends.length - 1];
            if (!isNumber(ends[0], 9)
                    || !isNumber(last, 9)
                    || Integer.parseInt(ends[0]) > Integer.parseInt(last)
                    || Integer.parseInt(last) > largest) {
                throw new IllegalArgumentException(
                        "'" + range + "' is not a number or an ascending range, up to " + largest);
            }
            numbers.set(Integer.parseInt(ends[0]), Integer.parseInt(last) + 1);
        }
        return numbers;
    }

    /** Returns text such as {@code 0-510,512}. */
    public static String format(BitSet numbers) {
        var text = new StringBuilder();
        for (int first = numbers.nextSetBit(0); first >= 0; ) {
            int end = numbers.nextClearBit(first);
            text.append(text.isEmpty() ? "" : ",").append(first);
            if (end - first > 1) {
                text.append('-').append(end - 1);
            }
            first = numbers.nextSetBit(end);
        }
        return text.toString();
    }

    /** Returns text such as {@code rank 3} or {@code ranks 0-510,512}, cut short if it would not fit a line. */
    public static String ofRanks(BitSet ranks) {
        String all = format(ranks);
        int cut = all.indexOf(',', 50);
        return (ranks.cardinality() == 1 ? "rank " : "ranks ")
                + (cut < 0 ? all : all.substring(0, cut) + ",... (" + ranks.cardinality() + " in all)");
    }
}
