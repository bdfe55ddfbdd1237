package io.orrery.cli.options;

import io.orrery.base.ProblemException;
import io.orrery.command.Invocation;
import io.orrery.support.Spelling;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/**
 * Parses options as mpirun does, and prints their help. Any option takes one dash or two, and its operands may start
 * with a dash. Immutable.
 */
public final class OptionTable<S> {
    private static final int HELP_COLUMN = 34;

    private final Usage usage;
    private final List<Option<S>> listed = new ArrayList<>();
    private final Map<String, Option<S>> byName = new LinkedHashMap<>();

    public OptionTable(Usage usage, List<Option<S>> options) {
        this.usage = usage;
        for (Option<S> option : options) {
            add(option);
        }
        add(Option.of("--help -h", "Show this help", (state, words) -> {
            throw new EarlyAnswer(help());
        }));
    }

    private void add(Option<S> option) {
        for (String spelling : option.spellings()) {
            if (byName.put(nameOf(spelling), option) != null) {
                throw new IllegalArgumentException(spelling + " is in the table twice");
            }
        }
        if (option.kind() == Option.Kind.LISTED) {
            listed.add(option);
        }
    }

    public Usage usage() {
        return usage;
    }

    public List<Option<S>> listed() {
        return Collections.unmodifiableList(listed);
    }

    /** Applies the options at the start of the words, and removes them. */
    public void parse(Deque<String> words, S state, Invocation invocation) {
        while (!words.isEmpty()
                && words.element().startsWith("-")
                && words.element().length() > 1) {
            String word = words.remove();
            if (word.equals("--")) {
                return;
            }
            if (isRunOfFlags(word)) {
                for (char letter : word.substring(1).toCharArray()) {
                    apply("-" + letter, words, state, invocation);
                }
            } else {
                apply(
                        word.matches("-(n|np|N|d)\\d+") ? word.replaceFirst("\\d", "=$0") : word,
                        words,
                        state,
                        invocation);
            }
        }
    }

    /** As in -qv. */
    private boolean isRunOfFlags(String word) {
        return !byName.containsKey(nameOf(word))
                && word.chars()
                        .skip(1)
                        .mapToObj(letter -> byName.get(Character.toString(letter)))
                        .allMatch(option -> option != null
                                && option.kind() != Option.Kind.REFUSED
                                && option.operands().isEmpty());
    }

    /** Applies options wherever they stand, and returns the other words, of which there must be so many. */
    public List<String> parseAll(Invocation invocation, S state, int least, int most) {
        var words = new ArrayDeque<>(invocation.arguments());
        var operands = new ArrayList<String>();
        for (parse(words, state, invocation); !words.isEmpty(); parse(words, state, invocation)) {
            operands.add(words.remove());
        }
        if (operands.size() > most) {
            throw new ProblemException(
                    "unexpected word '" + operands.get(most) + "'",
                    usage.name() + " takes " + (most == 0 ? "only options" : usage.operands()),
                    seeHelp());
        }
        if (operands.size() < least) {
            throw new ProblemException(
                    usage.name() + " lacks its " + usage.operands(),
                    "",
                    usage.examples().get(0));
        }
        return operands;
    }

    private void apply(String word, Deque<String> words, S state, Invocation invocation) {
        int equals = word.indexOf('=');
        String spelling = equals < 0 ? word : word.substring(0, equals);
        Option<S> option = find(spelling);
        if (option.kind() == Option.Kind.REFUSED) {
            throw new ProblemException(spelling + " is not supported", "", option.help());
        }
        if (equals >= 0) {
            if (option.operands().isEmpty()) {
                throw new ProblemException("invalid option " + word, spelling + " takes no value", "write " + spelling);
            }
            words.push(word.substring(equals + 1));
        }
        try {
            option.action().accept(state, takeOperands(spelling, option, words));
        } catch (IllegalArgumentException e) {
            throw new ProblemException(
                    "invalid value for " + spelling, String.valueOf(e.getMessage()), usageOf(spelling, option));
        }
        if (option.kind() == Option.Kind.IGNORED) {
            invocation.warn("ignored " + spelling + ": " + option.help());
        }
    }

    private static List<String> takeOperands(String spelling, Option<?> option, Deque<String> words) {

        var operands = new ArrayList<String>();
        while (operands.size() < option.operands().size()) {
            if (words.isEmpty()) {
                throw new ProblemException(spelling + " lacks its value", "", usageOf(spelling, option));
            }
            boolean mayBeJoined = option.operands().get(operands.size()).endsWith("[=]");
            Collections.addAll(operands, words.remove().split("=", mayBeJoined ? 2 : 1));
        }
        return operands;
    }

    private static String usageOf(String spelling, Option<?> option) {
        return spelling + " " + String.join(" ", option.operands()) + ": " + option.help();
    }

    private Option<S> find(String spelling) {
        String name = nameOf(spelling);
        Option<S> option = byName.get(name);
        if (option != null) {
            return option;
        }
        List<String> working = byName.entrySet().stream()
                .filter(known -> known.getValue().kind() == Option.Kind.LISTED)
                .map(Map.Entry::getKey)
                .toList();
        Optional<String> meant = working.stream()
                .filter(known -> name.length() > 3 && known.startsWith(name))
                .findFirst()
                .or(() -> Spelling.nearest(name, working, Math.max(1, name.length() / 2)));
        throw new ProblemException(
                "unknown option " + spelling,
                "",
                meant.map(known -> (known.length() > 2 ? "--" : "-") + known + ", or ")
                                .orElse("")
                        + seeHelp());
    }

    /** Case matters only in names of one letter, such as -n and -N. */
    private static String nameOf(String spelling) {
        String name = spelling.substring(spelling.startsWith("--") ? 2 : 1);
        return name.length() > 1 ? name.toLowerCase(Locale.ROOT) : name;
    }

    private String seeHelp() {
        return "see " + usage.command() + " --help";
    }

    public String help() {
        var text = new StringBuilder("Usage: " + usage.synopsis() + "\n\n"
                + (usage.summary() + ". " + usage.details()).strip() + "\n\nOptions take one dash or two:\n");
        for (Option<S> option : listed) {
            String left = "  " + option.usage();
            text.append(left)
                    .append(
                            left.length() + 2 > HELP_COLUMN
                                    ? "\n" + " ".repeat(HELP_COLUMN)
                                    : " ".repeat(HELP_COLUMN - left.length()))
                    .append(option.help())
                    .append('\n');
        }
        return text + "\nExamples:\n  " + String.join("\n  ", usage.examples()) + "\n";
    }
}
