package io.orrery.support;

import io.orrery.mca.Settings;
import io.orrery.mca.ValueType;
import io.orrery.mca.Variable;
import java.util.Locale;
import java.util.OptionalInt;

/** What ranks are told is {@code MPI_UNIVERSE_SIZE}. */
public final class UniverseSize {
    private static final String SYSTEM = "system";
    private static final String INFINITE = "infinite";

    public static final Variable<String> VARIABLE = Variable.of(
            VariableNames.ORTE_UNIVERSE_SIZE,
            ValueType.parsedBy("system, infinite or a number", UniverseSize::parse),
            SYSTEM,
            "MPI_UNIVERSE_SIZE: system for the hosts' slots, a number, or infinite, which leaves it unset under PMI. Default under mpiexec: infinite");

    private UniverseSize() {}

    /** @throws IllegalArgumentException if it is not a value of the variable */
    public static String parse(String text) {
        String word = text.strip().toLowerCase(Locale.ROOT);
        if (!word.equals(SYSTEM)
                && !word.equals(INFINITE)
                && !(Ranges.isNumber(word, 9) && Integer.parseInt(word) > 0)) {
            throw new IllegalArgumentException("'" + text + "' is not SYSTEM, INFINITE or a number above 0");
        }
        return word;
    }

    /** Returns the number that the user has given, if any. */
    public static OptionalInt stated(Settings settings) {
        String word = settings.get(VARIABLE);
        return Ranges.isNumber(word, 9) ? OptionalInt.of(Integer.parseInt(word)) : OptionalInt.empty();
    }

    /** As under Hydra, it has no size unless one is asked for. */
    public static boolean isInfinite(Settings settings) {
        return settings.isSet(VARIABLE)
                ? settings.get(VARIABLE).equals(INFINITE)
                : settings.get(Dialect.VARIABLE) == Dialect.HYDRA;
    }
}
