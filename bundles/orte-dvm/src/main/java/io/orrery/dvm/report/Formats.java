package io.orrery.dvm.report;

import java.util.Locale;

/** Numbers, times and long texts, as the page shows them. */
final class Formats {
    private static final long MILLISECOND = 1000;
    private static final long SECOND = 1000 * MILLISECOND;
    private static final long MINUTE = 60 * SECOND;
    private static final long HOUR = 60 * MINUTE;

    private Formats() {}

    static String count(long number) {
        return String.format(Locale.ROOT, "%,d", number);
    }

    static String count(long number, String noun) {
        return count(number) + " " + noun + (number == 1 ? "" : "s");
    }

    static String duration(long microseconds) {
        if (microseconds >= HOUR) {
            return inTwoUnits(microseconds / MINUTE, "h", "min");
        }
        if (microseconds >= MINUTE) {
            return inTwoUnits(microseconds / SECOND, "min", "s");
        }
        return microseconds >= SECOND || microseconds == 0
                ? Markup.number((double) microseconds / SECOND) + " s"
                : Markup.number((double) microseconds / MILLISECOND) + " ms";
    }

    private static String inTwoUnits(long sixtieths, String unit, String smaller) {
        return sixtieths / 60 + " " + unit + (sixtieths % 60 == 0 ? "" : " " + sixtieths % 60 + " " + smaller);
    }

    /** Cuts a text to so many characters, of which the last says that it was cut. */
    static String cut(String text, int characters) {
        return text.codePointCount(0, text.length()) <= characters
                ? text
                : text.substring(0, text.offsetByCodePoints(0, characters - 1)) + "\u2026";
    }
}
