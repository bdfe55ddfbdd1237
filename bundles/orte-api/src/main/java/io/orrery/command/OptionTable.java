package io.orrery.command;

import io.orrery.base.ProblemException;
import io.orrery.support.Spelling;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/**
 * Parses options as mpirun does, and prints their help. Any option takes one dash or two, its operands may start with
 * a dash, and parsing stops at the first word that is not an option.
 */
public final class OptionTable<S> {
    private static final int HELP_COLUMN = 34;

    private final String command;
    private final List<Option<S>> options;
    private final Map<String, Option<S>> byName = new LinkedHashMap<>();

    public OptionTable(String command, List<Option<S>> options) {
        this.command = command;
        this.options = options;
        for (Option<S> option : options) {
            for (String spelling : option.spellings()) {
                if (byName.put(withoutDashes(spelling), option) != null) {
                    throw new IllegalArgumentException(spelling + " is in the table twice");
                }
            }
        }
    }

    /** Applies the options at the start of the words, and removes them. */
    public void parse(Deque<String> words, S state) {
        while (!words.isEmpty()
                && words.element().startsWith("-")
                && words.element().length() > 1) {
            String word = words.remove();
            if (word.equals("--")) {
                return;
            }
            int equals = word.indexOf('=');
            String spelling = equals < 0 ? word : word.substring(0, equals);
            Option<S> option = find(spelling);
            if (equals >= 0 && option.operands().isEmpty()) {
                throw new ProblemException("invalid option " + word, spelling + " takes no value", "write " + spelling);
            }
            var operands = new ArrayList<String>(equals < 0 ? List.of() : List.of(word.substring(equals + 1)));
            while (operands.size() < option.operands().size()) {
                if (words.isEmpty()) {
                    throw new ProblemException(spelling + " lacks its value", "", usageOf(spelling, option));
                }
                operands.add(words.remove());
            }
            try {
                option.action().accept(state, operands);
            } catch (IllegalArgumentException e) {
                throw new ProblemException(
                        "invalid value for " + spelling, String.valueOf(e.getMessage()), usageOf(spelling, option));
            }
        }
    }

    /** Applies the options of a command that takes nothing else. */
    public void parseAll(List<String> arguments, S state) {
        var words = new ArrayDeque<>(arguments);
        parse(words, state);
        if (!words.isEmpty()) {
            throw new ProblemException(
                    "unexpected word '" + words.element() + "'",
                    command + " takes only options",
                    "see orrery " + command + " --help");
        }
    }

    private static String usageOf(String spelling, Option<?> option) {
        return spelling + " " + String.join(" ", option.operands()) + ": " + option.help();
    }

    private Option<S> find(String spelling) {
        String name = withoutDashes(spelling);
        // Case tells -n from -N, but no two longer names.
        Option<S> option = byName.get(name.length() > 1 ? name.toLowerCase(Locale.ROOT) : name);
        if (option != null) {
            return option;
        }
        String remedy = "see orrery " + command + " --help";
        Optional<String> meant = Spelling.nearest(name, byName.keySet(), Math.max(1, name.length() / 2));
        for (String known : byName.keySet()) {
            meant = name.length() > 3 && known.startsWith(name) ? Optional.of(known) : meant;
        }
        if (meant.isPresent()) {
            remedy = (meant.get().length() > 2 ? "--" : "-") + meant.get() + ", or " + remedy;
        }
        throw new ProblemException("unknown option " + spelling, "", remedy);
    }

    private static String withoutDashes(String spelling) {
        return spelling.substring(spelling.startsWith("--") ? 2 : 1);
    }

    public String help() {
        var text = new StringBuilder("Options take one dash or two:\n");
        for (Option<S> option : options) {
            String usage = "  " + option.usage();
            text.append(usage)
                    .append(
                            usage.length() + 2 > HELP_COLUMN
                                    ? "\n" + " ".repeat(HELP_COLUMN)
                                    : " ".repeat(HELP_COLUMN - usage.length()));
            text.append(option.help()).append('\n');
        }
        return text.toString();
    }
}
