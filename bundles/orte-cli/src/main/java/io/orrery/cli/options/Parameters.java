package io.orrery.cli.options;

import io.orrery.base.ProblemException;
import io.orrery.mca.ValueType;
import io.orrery.support.VariableNames;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/** The MCA variables that a command line sets. As in Open MPI, an option beats an earlier one, and beats {@code --mca}. */
public final class Parameters {
    private final Map<String, String> values = new LinkedHashMap<>();
    /** The names that options have set. */
    private final Set<String> implied = new HashSet<>();

    private final List<String> warnings = new ArrayList<>();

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
        if (overrules(name, value)) {
            return;
        }
        String earlier = values.putIfAbsent(name, value);
        if (earlier != null && !earlier.equals(value)) {
            throw new ProblemException(
                    name + " is given twice",
                    "it is both '" + earlier + "' and '" + value + "'",
                    "give it once; a list of values has commas");
        }
    }

    /** Sets the variable that an option stands for. */
    public void imply(String name, String value) {
        implied.add(name);
        String earlier = values.put(name, value);
        if (earlier != null) {
            overrules(name, earlier);
        }
    }

    /** Returns whether an option has set the variable, and notes it if another value is lost so. */
    public boolean overrules(String name, String lost) {
        String kept = implied.contains(name) ? values.get(name) : null;
        if (kept != null && !meanTheSame(kept, lost)) {
            warnings.add(name + " is given as both '" + lost + "' and '" + kept + "'; '" + kept + "' holds");
        }
        return kept != null;
    }

    private static boolean meanTheSame(String kept, String lost) {
        try {
            return kept.equals(lost)
                    || ((kept.equals("true") || kept.equals("false"))
                            && ValueType.BOOL.parse(lost).toString().equals(kept));
        } catch (IllegalArgumentException noTruthValue) {
            return false;
        }
    }

    public List<String> warnings() {
        return warnings;
    }

    public void append(String name, String value, String separator) {
        values.merge(name, value, (earlier, later) -> earlier + separator + later);
    }

    public Map<String, String> values() {
        return values;
    }
}
