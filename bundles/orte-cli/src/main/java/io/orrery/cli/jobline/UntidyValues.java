package io.orrery.cli.jobline;

import io.orrery.cli.options.Option;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.BiConsumer;

/** Values that {@code orrery run} takes as they stand, or refuses, and that other launchers tidy up. Scripts rely on that. */
public final class UntidyValues {
    /** The options, by their first spelling, that are ignored if their value is empty, as from an unset shell variable. */
    private static final Set<String> MAY_BE_EMPTY =
            Set.of("-n", "-x", "--wdir", "--path", "--prefix", "-prepend-pattern");

    private static final Set<String> SET_VARIABLES = Set.of("--mca", "--gmca", "--prtemca");

    /** Open MPI's components that have another name here, or none. */
    private static final Map<String, Map<String, String>> COMPONENTS = Map.of(
            "plm", Map.of("ssh", "rsh", "isolated", "", "tm", "pbs"),
            "ras", Map.of("tm", "pbs", "gridengine", "sge"),
            "pmix", Map.of("isolated", "", "flux", "", "pmix2x", "", "pmix3x", "", "ext2x", "", "ext3x", ""));

    private UntidyValues() {}

    /** Returns the option, taking such values too. */
    public static Option<JobLine> tolerate(Option<JobLine> option) {
        return option.operands().isEmpty() ? option : option.withAction(new Tidier(option));
    }

    private record Tidier(Option<JobLine> option) implements BiConsumer<JobLine, List<String>> {
        @Override
        public void accept(JobLine line, List<String> words) {
            String name = option.spellings().get(0);
            String first = words.get(0);
            if (first.isEmpty() && MAY_BE_EMPTY.contains(name)) {
                line.warn("ignored " + name + ": its value is empty");
            } else if (SET_VARIABLES.contains(name)) {
                String value = ownComponents(line, first, unquoted(words.get(1)));
                option.action().accept(line, List.of(first, value));
                if (name.equals("--mca") && !line.inAppFile) {
                    // Open MPI gives it to all programs, whose libraries must agree on most settings.
                    line.everyPart.parameters.values().putIfAbsent(first, value);
                }
            } else if (option.operands().equals(List.of("N"))) {
                // Hydra reads a count with atoi, so it takes the blanks that wc prints, and awk's 4.0.
                String count = first.strip();
                option.action().accept(line, List.of(count.contains(".") ? count.replaceFirst("\\.0*$", "") : count));
            } else if (name.equals("--timeout") && first.matches("-\\d+")) {
                line.timeout = Duration.ZERO;
            } else {
                option.action().accept(line, words);
            }
        }
    }

    private static String unquoted(String value) {
        return value.length() > 1 && value.startsWith("\"") && value.endsWith("\"")
                ? value.substring(1, value.length() - 1)
                : value;
    }

    private static String ownComponents(JobLine line, String framework, String list) {
        Map<String, String> renamed = COMPONENTS.get(framework);
        if (renamed == null) {
            return list;
        }
        String sign = list.startsWith("^") ? "^" : "";
        var own = new StringJoiner(",", sign, "").setEmptyValue("");
        for (String name : list.substring(sign.length()).split(",")) {
            String ours = renamed.getOrDefault(name, name);
            if (!ours.isEmpty()) {
                own.add(ours);
            } else if (sign.isEmpty() && !name.isEmpty()) {
                line.warn("ignored " + name + " in --mca " + framework
                        + ": Orrery has no such component, and chooses among its own");
            }
        }
        return own.toString();
    }
}
