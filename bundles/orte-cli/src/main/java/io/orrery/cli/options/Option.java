package io.orrery.cli.options;

import io.orrery.support.TextFile;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;

/**
 * One row of a command's option table.
 *
 * @param spellings with their dashes as help shows them, though one or two are accepted
 * @param operands the names of the words that follow it. {@code NAME[=]} and the next may be given as one word.
 * @param help for one that is refused or ignored, why
 * @param action stores those words in the state, or throws IllegalArgumentException with what is wrong with them
 */
public record Option<S>(
        Kind kind, List<String> spellings, List<String> operands, String help, BiConsumer<S, List<String>> action) {

    public enum Kind {
        LISTED,
        /** Another launcher's name for what a listed option does. */
        UNLISTED,
        /** The job is the same without it, so it only gets a warning. */
        IGNORED,
        /** The job would not be what the user asked for. */
        REFUSED
    }

    /** Makes a row from a usage such as {@code "-n --np N"}: the spellings, then the operands. */
    public static <S> Option<S> of(String usage, String help, BiConsumer<S, List<String>> action) {
        return of(Kind.LISTED, usage, help, action);
    }

    public static <S> Option<S> ignored(String usage, String reason) {
        return of(Kind.IGNORED, usage, reason, (state, words) -> {});
    }

    public static <S> Option<S> refused(String spellings, String remedy) {
        return of(Kind.REFUSED, spellings, remedy, (state, words) -> {});
    }

    private static <S> Option<S> of(Kind kind, String usage, String help, BiConsumer<S, List<String>> action) {
        var spellings = new ArrayList<String>();
        var operands = new ArrayList<String>();
        for (String word : TextFile.words(usage)) {
            (word.startsWith("-") ? spellings : operands).add(word);
        }
        return new Option<>(kind, spellings, operands, help, action);
    }

    public Option<S> withAction(BiConsumer<S, List<String>> other) {
        return new Option<>(kind, spellings, operands, help, other);
    }

    public Option<S> unlisted() {
        return new Option<>(Kind.UNLISTED, spellings, operands, help, action);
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

    /** An empty operand is most often an unset shell variable, and must not pass for no option at all. */
    public static String nonEmpty(List<String> words) {
        if (words.get(0).isEmpty()) {
            throw new IllegalArgumentException("it is empty");
        }
        return words.get(0);
    }

    /** Reads an operand such as {@code stage=fit}. */
    public static Map.Entry<String, String> pair(List<String> words) {
        String[] pair = words.get(0).split("=", 2);
        if (pair.length < 2 || pair[0].isEmpty()) {
            throw new IllegalArgumentException("'" + words.get(0) + "' is not KEY=VALUE");
        }
        return Map.entry(pair[0], pair[1]);
    }

    public String usage() {
        return String.join(", ", spellings) + (operands.isEmpty() ? "" : " " + String.join(" ", operands));
    }
}
