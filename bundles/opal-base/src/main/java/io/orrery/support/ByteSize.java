package io.orrery.support;

import io.orrery.mca.ValueType;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** An amount of memory, as users write it. As in Slurm and PBS, every unit is a power of 1,024. */
public record ByteSize(long bytes) {
    public static final ByteSize ZERO = new ByteSize(0);
    public static final ValueType<ByteSize> TYPE =
            ValueType.parsedBy("a size such as 512M, 2G or 1.5GiB", ByteSize::parse);

    private static final String UNITS = "BKMGTP";

    public ByteSize {
        if (bytes < 0) {
            throw new IllegalArgumentException("a size cannot be negative, got " + bytes);
        }
    }

    /** A number needs its unit, since a bare one means MiB to Slurm and bytes to PBS. */
    public static ByteSize parse(String text) {
        Matcher size = Pattern.compile("(\\d{1,20}(?:\\.\\d{1,20})?) ?(B|[KMGTP](?:I?B)?)?")
                .matcher(text.strip().toUpperCase(Locale.ROOT));
        if (!size.matches()) {
            throw new IllegalArgumentException("'" + text + "' is not a number followed by B, K, M, G, T or P");
        }
        var number = new BigDecimal(size.group(1));
        if (size.group(2) == null && number.signum() != 0) {
            throw new IllegalArgumentException("'" + text + "' lacks its unit, as in " + number + "M");
        }
        int power = size.group(2) == null ? 0 : UNITS.indexOf(size.group(2).charAt(0));
        try {
            return new ByteSize(number.multiply(BigDecimal.valueOf(unit(power)))
                    .setScale(0, RoundingMode.UP)
                    .longValueExact());
        } catch (ArithmeticException e) {
            throw new IllegalArgumentException("'" + text + "' is too large", e);
        }
    }

    /** Returns a text for people, such as {@code 1.5 GiB}. It is rounded down, so what a node is said to have does fit there. */
    public static String describe(long bytes) {
        int power = powerOf(63 - Long.numberOfLeadingZeros(bytes));
        BigDecimal number = BigDecimal.valueOf(bytes).divide(BigDecimal.valueOf(unit(power)), 2, RoundingMode.DOWN);
        return number.stripTrailingZeros().toPlainString() + " " + UNITS.charAt(power) + (power == 0 ? "" : "iB");
    }

    private static int powerOf(int bit) {
        return Math.min(bit / 10, UNITS.length() - 1);
    }

    private static long unit(int power) {
        return 1L << (10 * power);
    }

    /** Returns the exact size, in a form that {@link #parse} reads. */
    @Override
    public String toString() {
        int power = powerOf(Long.numberOfTrailingZeros(bytes));
        return bytes == 0 ? "0" : Long.toString(bytes / unit(power)) + UNITS.charAt(power);
    }
}
