package io.orrery.cli;

import io.orrery.base.ProblemException;
import io.orrery.cli.dvm.CleanCommand;
import io.orrery.cli.dvm.DvmCommand;
import io.orrery.cli.info.InfoCommand;
import io.orrery.cli.job.RunCommand;
import io.orrery.cli.plan.PlanCommand;
import io.orrery.support.Spelling;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The commands that users are told of. */
public final class Commands {
    private Commands() {}

    public static List<OptionTable<?>> all() {
        var all = new ArrayList<OptionTable<?>>(
                List.of(RunCommand.options(), PlanCommand.options(), InfoCommand.options(), ProbeCommand.options()));
        all.addAll(DvmCommand.options());
        all.add(CleanCommand.options());
        return all;
    }

    public static String version() {
        return "Orrery " + Commands.class.getPackage().getImplementationVersion();
    }

    public static boolean asksForHelp(String word) {
        return List.of("help", "--help", "-help", "-h").contains(word);
    }

    /** Returns the help of a command, or else lists those that start with the word, or else all. */
    public static String help(String name) {
        List<OptionTable<?>> group = startingWith(name);
        if (group.size() == 1) {
            return group.get(0).help();
        }
        var commands = new StringBuilder();
        var examples = new StringBuilder();
        for (OptionTable<?> command : group) {
            commands.append("  %-18s %s\n"
                    .formatted(command.usage().name(), command.usage().summary()));
            examples.append("  ").append(command.usage().examples().get(0)).append('\n');
        }
        return "Usage: orrery COMMAND [options]\n\nOrrery starts parallel jobs and wires their processes together.\n\n"
                + commands + "\nEach has --help, and orrery --version names the release.\n\nExamples:\n" + examples;
    }

    private static List<OptionTable<?>> startingWith(String name) {
        List<OptionTable<?>> group = all().stream()
                .filter(command -> (command.usage().name() + " ").startsWith(name + " "))
                .toList();
        return group.isEmpty() ? all() : group;
    }

    /**
     * Returns the error for words that start with no command.
     *
     * @param group the word before them, such as {@code dvm}, or empty
     */
    public static ProblemException unknown(String group, List<String> words) {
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
