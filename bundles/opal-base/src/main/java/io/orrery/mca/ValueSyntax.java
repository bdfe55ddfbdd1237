package io.orrery.mca;

import java.math.BigInteger;
import java.util.Locale;

/** Numbers and truth values as Open MPI spells them. Each method throws IllegalArgumentException for other text. */
final class ValueSyntax {
    private ValueSyntax() {}

    static long integer(String text, long least, long most) {
        BigInteger value = whole(text);
        if (value.bitLength() > 63 || value.longValue() < least || value.longValue() > most) {
            throw new IllegalArgumentException(text);
        }
        return value.longValue();
    }

    static long unsigned64(String text) {
        BigInteger value = whole(text);
        if (value.signum() < 0 || value.bitLength() > 64) {
            throw new IllegalArgumentException(text);
        }
        return value.longValue();
    }

    private static BigInteger whole(String written) {
        String text = written.strip().toLowerCase(Locale.ROOT);
        if (text.isEmpty()) {
            return BigInteger.ZERO;
        }
        int start = text.startsWith("-") || text.startsWith("+") ? 1 : 0;
        int radix = text.startsWith("0x", start) ? 16 : text.startsWith("0", start) ? 8 : 10;
        start += radix == 16 ? 2 : 0;
        int end = start;
        while (end < text.length() && text.charAt(end) < 0x80 && Character.digit(text.charAt(end), radix) >= 0) {
            end++;
        }
        // What follows a suffix is ignored, so that 1Mb reads.
        int suffix = end == text.length() ? 0 : "kmg".indexOf(text.charAt(end)) + 1;
        if ((suffix == 0 && end < text.length()) || end - start > 64) {
            throw new IllegalArgumentException(written);
        }
        BigInteger value = new BigInteger(text.substring(start, end), radix).shiftLeft(10 * suffix);
        return text.startsWith("-") ? value.negate() : value;
    }

    static boolean bool(String text) {
        return switch (text.strip()) {
            case "true", "t", "enabled", "yes", "y" -> true;
            case "false", "f", "disabled", "no", "n", "" -> false;
            default -> Long.parseLong(text.strip()) != 0;
        };
    }

    /** The syntax of C's strtod. */
    static double real(String written) {
        String text = written.strip().toLowerCase(Locale.ROOT);
        if (text.matches("[+-]?inf(inity)?")) {
            return text.startsWith("-") ? Double.NEGATIVE_INFINITY : Double.POSITIVE_INFINITY;
        }
        if (text.matches("[+-]?nan")) {
            return Double.NaN;
        }
        if (text.matches("[+-]?0x[0-9a-f.]+")) {
            return Double.parseDouble(text + "p0");
        }
        if (text.endsWith("f") || text.endsWith("d")) {
            throw new IllegalArgumentException(written);
        }
        return text.isEmpty() ? 0 : Double.parseDouble(text);
    }
}
