package io.orrery.support;

import java.util.BitSet;

/** Writes sets of numbers the way Linux writes CPU lists. */
public final class Ranges {
    private Ranges() {}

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
}
