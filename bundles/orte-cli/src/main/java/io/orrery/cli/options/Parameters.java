package io.orrery.cli.options;

import io.orrery.base.ProblemException;
import io.orrery.support.VariableNames;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** The MCA variables that a command line sets, each at most once. */
public final class Parameters {
    private final Map<String, String> values = new LinkedHashMap<>();

    /** Returns the options that every command has for naming files of variables. */
    public static <S> List<Option<S>> fileOptions(Function<S, Parameters> parameters) {
        return List.of(
                Option.of(
                        "--am FILES",
                        "Read variables from these parameter files, separated by colons",
                        (state, words) -> parameters
                                .apply(state)
                                .append(VariableNames.MCA_BASE_PARAM_FILE_PREFIX, words.get(0), ":")),
                Option.of(
                        "--tune FILES",
                        "Read -mca and -x options from these files, separated by commas",
                        (state, words) -> parameters
                                .apply(state)
                                .append(VariableNames.MCA_BASE_ENVAR_FILE_PREFIX, words.get(0), ",")));
    }

    /** Sets a variable that the user named. */
    public void set(String name, String value) {
        if (name.isEmpty() || name.startsWith("-") || name.contains("=")) {
            throw new IllegalArgumentException(
                    "'" + name + "' is not a variable's name; the name and the value are two words");
        }
        String earlier = values.putIfAbsent(name, value);
        if (earlier != null) {
            throw new ProblemException(
                    name + " is given twice",
                    "it is both '" + earlier + "' and '" + value + "'",
                    "give it once; a list of values has commas");
        }
    }

    /** Sets the variable that an option stands for. Repeating the option is harmless. */
    public void imply(String name, String value) {
        if (!value.equals(values.get(name))) {
            set(name, value);
        }
    }

    private void append(String name, String value, String separator) {
        values.merge(name, value, (earlier, later) -> earlier + separator + later);
    }

    public Map<String, String> values() {
        return values;
    }
}
