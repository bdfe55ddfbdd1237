package io.orrery.cli.options;

import io.orrery.base.ProblemException;
import io.orrery.support.Spelling;
import java.util.List;
import java.util.Optional;

/** The help for a set of commands, and the error for a word that names none of them. */
public record CommandList(List<OptionTable<?>> commands) {
    public static String version() {
        return "Orrery " + CommandList.class.getPackage().getImplementationVersion();
    }

    public static boolean asksForHelp(String word) {
        return List.of("help", "--help", "-help", "-h").contains(word);
    }

    /** Returns the help of a command, or else lists those that start with the word, or else all. */
    public String help(String name) {
        List<OptionTable<?>> group = startingWith(name);
        if (group.size() == 1) {
            return group.get(0).help();
        }
        var summaries = new StringBuilder();
        var examples = new StringBuilder();
        for (OptionTable<?> command : group) {
            summaries.append("  %-18s %s\n"
                    .formatted(command.usage().name(), command.usage().summary()));
            examples.append("  ").append(command.usage().examples().get(0)).append('\n');
        }
        return "Usage: orrery COMMAND [options]\n\nOrrery starts parallel jobs and wires their processes together.\n\n"
                + summaries + "\nEach has --help, and orrery --version names the release.\n\nExamples:\n" + examples;
    }

    /** Returns whether any command's name starts with this word. */
    public boolean has(String word) {
        return commands.stream().anyMatch(command -> startsWith(command, word));
    }

    private List<OptionTable<?>> startingWith(String name) {
        return has(name)
                ? commands.stream().filter(command -> startsWith(command, name)).toList()
                : commands;
    }

    private static boolean startsWith(OptionTable<?> command, String words) {
        return (command.usage().name() + " ").startsWith(words + " ");
    }

    /**
     * Returns the error for words that start with no command.
     *
     * @param group the word before them, such as {@code dvm}, or empty
     */
    public ProblemException unknown(String group, List<String> words) {
        String prefix = group.isEmpty() ? "" : group + " ";
        List<String> known = startingWith(group).stream()
                .map(command ->
                        command.usage().name().substring(prefix.length()).split(" ", 2)[0])
                .distinct()
                .toList();
        String word = words.isEmpty() ? "" : words.get(0);
        Optional<String> meant = group.isEmpty() && word.startsWith("-")
                ? Optional.of("run " + String.join(" ", words))
                : Spelling.nearest(word, known, 2);
        return new ProblemException(
                words.isEmpty() ? group + " lacks its command" : "unknown command '" + prefix + word + "'",
                "the commands are " + String.join(", ", known),
                "orrery " + prefix + meant.orElse("--help"));
    }
}
