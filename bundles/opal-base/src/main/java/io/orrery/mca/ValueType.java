package io.orrery.mca;

import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;

/** How the text of a variable is read and written. */
public final class ValueType<T> {
    public static final ValueType<Integer> INT =
            new ValueType<>("int", "a whole number of 32 bits, such as 8, 0x10 or 2k", Map.of(), text ->
                    (int) ValueSyntax.integer(text, Integer.MIN_VALUE, Integer.MAX_VALUE));
    public static final ValueType<Long> UNSIGNED_INT = new ValueType<>(
            "unsigned_int",
            "a whole number from 0 to 4294967295",
            Map.of(),
            text -> ValueSyntax.integer(text, 0, 0xffffffffL));
    /** The 64 bits are held in a {@code long}, as by {@link Long#parseUnsignedLong}. */
    public static final ValueType<Long> UNSIGNED_LONG = unsigned64("unsigned_long");

    public static final ValueType<Long> UNSIGNED_LONG_LONG = unsigned64("unsigned_long_long");
    public static final ValueType<Long> SIZE_T = unsigned64("size_t");
    public static final ValueType<Boolean> BOOL = new ValueType<>(
            "bool",
            "true, t, enabled, yes, y, 1; or false, f, disabled, no, n, 0",
            ordered(Map.of(0, "false", 1, "true")),
            ValueSyntax::bool);
    public static final ValueType<Double> DOUBLE =
            new ValueType<>("double", "a number, such as 2, 0.5 or 1e-3", Map.of(), ValueSyntax::real);
    /** Empty means unset. */
    public static final ValueType<String> STRING = text("string");

    public static final ValueType<String> VERSION_STRING = text("version_string");

    private final String name;
    private final String legalValues;
    private final Map<Integer, String> choices;
    private final Function<String, T> parser;

    private ValueType(String name, String legalValues, Map<Integer, String> choices, Function<String, T> parser) {
        this.name = name;
        this.legalValues = legalValues;
        this.choices = choices;
        this.parser = parser;
    }

    /** Returns an {@code int} that is one of these numbers, written as the number or as its name in any case. */
    public static ValueType<Integer> enumerated(Map<Integer, String> choices) {
        return named(choices, false);
    }

    /** Returns an {@code int} of which some values have names. */
    public static ValueType<Integer> intWithNames(Map<Integer, String> names) {
        return named(names, true);
    }

    /**
     * Returns a {@code string} with a syntax of its own. The value's {@code toString} gives its text back.
     *
     * @param parser throws IllegalArgumentException with a reason that a user can read
     */
    public static <T> ValueType<T> parsedBy(String legalValues, Function<String, T> parser) {
        return new ValueType<>("string", legalValues, Map.of(), parser);
    }

    /** Returns an {@code int} between two bounds, both allowed. */
    public static ValueType<Integer> intBetween(int least, int most) {
        return new ValueType<>("int", "a whole number from " + least + " to " + most, Map.of(), text ->
                (int) ValueSyntax.integer(text, least, most));
    }

    private static ValueType<Integer> named(Map<Integer, String> names, boolean anyNumber) {
        Map<Integer, String> choices = ordered(names);
        String legal = String.join(", ", choices.values()) + (anyNumber ? ", or a whole number" : "");
        return new ValueType<>("int", legal, choices, text -> {
            for (Map.Entry<Integer, String> choice : choices.entrySet()) {
                if (choice.getValue().equalsIgnoreCase(text.strip())) {
                    return choice.getKey();
                }
            }
            int number = INT.parse(text);
            if (!anyNumber && !choices.containsKey(number)) {
                throw new IllegalArgumentException(text);
            }
            return number;
        });
    }

    private static ValueType<Long> unsigned64(String name) {
        return new ValueType<>(name, "a whole number from 0, such as 8, 0x10 or 2g", Map.of(), ValueSyntax::unsigned64);
    }

    private static ValueType<String> text(String name) {
        return new ValueType<>(name, "any text", Map.of(), text -> text);
    }

    private static Map<Integer, String> ordered(Map<Integer, String> choices) {
        return Collections.unmodifiableMap(new TreeMap<>(choices));
    }

    /** Returns the name that {@code orrery info} shows. */
    public String name() {
        return name;
    }

    /** Returns what may be written, for messages. */
    public String legalValues() {
        return legalValues;
    }

    /** Returns the named values by ascending number, or nothing. */
    public Map<Integer, String> choices() {
        return choices;
    }

    /**
     * Reads a value.
     *
     * @throws IllegalArgumentException if the text is not one of the legal values
     */
    public T parse(String text) {
        return parser.apply(text);
    }

    /** Writes a value so that {@link #parse} reads it back. */
    public String format(T value) {
        if (value instanceof Long number) {
            return Long.toUnsignedString(number);
        }
        return value instanceof Integer number
                ? choices.getOrDefault(number, number.toString())
                : String.valueOf(value);
    }
}
