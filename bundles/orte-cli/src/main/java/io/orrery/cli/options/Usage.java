package io.orrery.cli.options;

import java.util.List;

/**
 * What the help and the manual say about a command, besides its options.
 *
 * @param command as it is typed, such as {@code orrery dvm start}
 * @param summary one line, without a full stop
 */
public record Usage(String command, String operands, String summary, String details, List<String> examples) {
    public static Usage of(String command, String operands, String summary, String details, String... examples) {
        return new Usage(command, operands, summary, details, List.of(examples));
    }

    /** Returns the words after {@code orrery}. */
    public String name() {
        return command.substring(command.indexOf(' ') + 1);
    }

    public String synopsis() {
        return (command + " [options] " + operands).strip();
    }
}
