package io.orrery.command;

import io.orrery.support.TextFile;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;

/**
 * One row of a command's option table.
 *
 * @param spellings with their dashes as help shows them, though one or two are accepted
 * @param operands the names of the words that follow it
 * @param action stores those words in the state, or throws IllegalArgumentException with what is wrong with them
 */
public record Option<S>(
        List<String> spellings, List<String> operands, String help, BiConsumer<S, List<String>> action) {
    /** @param usage such as {@code "-n --np N"}: the spellings, then the operands */
    public static <S> Option<S> of(String usage, String help, BiConsumer<S, List<String>> action) {
        var spellings = new ArrayList<String>();
        var operands = new ArrayList<String>();
        for (String word : TextFile.words(usage)) {
            (word.startsWith("-") ? spellings : operands).add(word);
        }
        return new Option<>(spellings, operands, help, action);
    }

    /** Reads an operand that must be a whole number in a range. */
    public static int number(String text, int least, int most) {
        try {
            int number = Integer.parseInt(text);
            if (number >= least && number <= most) {
                return number;
            }
        } catch (NumberFormatException e) {
            throw outOfRange(text, least, most);
        }
        throw outOfRange(text, least, most);
    }

    private static IllegalArgumentException outOfRange(String text, int least, int most) {
        return new IllegalArgumentException("'" + text + "' is not a whole number from " + least + " to " + most);
    }

    String usage() {
        return String.join(", ", spellings) + (operands.isEmpty() ? "" : " " + String.join(" ", operands));
    }
}
