package io.orrery.placement.policy;

import io.orrery.topo.Level;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;

/**
 * The value of {@code --bind-to}.
 *
 * @param level empty for {@code none}, and where nothing is given
 */
public record Binding(Optional<Level> level, boolean ifSupported, boolean overloadAllowed, String text) {
    static final Binding DEFAULT = new Binding(Optional.empty(), false, false, "");
    static final String SYNTAX =
            "none or an OBJECT (" + Keywords.OBJECTS + "); then any of :if-supported, :overload-allowed";

    /** @throws IllegalArgumentException if it is malformed */
    public static Binding parse(String text) {
        if (text.isBlank()) {
            return DEFAULT;
        }
        List<String> words = Keywords.words(text);
        String keyword = Keywords.keywordOrObject(words.get(0), "none");
        var modifiers = new HashSet<String>();
        for (String word : words.subList(1, words.size())) {
            modifiers.add(Keywords.keyword(word, List.of("if-supported", "overload-allowed")));
        }
        return new Binding(
                keyword.equals("none") ? Optional.empty() : Optional.of(Keywords.level(keyword)),
                modifiers.contains("if-supported"),
                modifiers.contains("overload-allowed"),
                text);
    }

    Binding allowingOverload() {
        return new Binding(level, ifSupported, true, text);
    }

    public boolean isGiven() {
        return !text.isEmpty();
    }

    @Override
    public String toString() {
        return text;
    }
}
