package io.orrery.placement.policy;

import io.orrery.topo.Level;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;

/**
 * The value of {@code --bind-to}.
 *
 * @param level empty for {@code none}, for a pattern, and where nothing is given
 */
public record Binding(
        Optional<Level> level,
        Optional<CpuPattern> pattern,
        boolean ifSupported,
        boolean overloadAllowed,
        String text) {
    static final Binding DEFAULT = new Binding(Optional.empty(), Optional.empty(), false, false, "");
    static final String SYNTAX = "none or an OBJECT (" + Keywords.OBJECTS
            + "), then any of :if-supported, :overload-allowed; OBJECT:N, gpu, rr, depth or cpu-list:ordered; or a list of CPUs after user:, list:, mask:, map_cpu: or mask_cpu:";

    static Binding of(CpuPattern pattern, String text) {
        return new Binding(Optional.empty(), Optional.of(pattern), false, false, text);
    }

    /** @throws IllegalArgumentException if it is malformed */
    public static Binding parse(String text) {
        if (text.isBlank()) {
            return DEFAULT;
        }
        Optional<CpuPattern> pattern = CpuPattern.parse(text);
        if (pattern.isPresent()) {
            return of(pattern.get(), text);
        }
        List<String> words = Keywords.words(text);
        if (text.strip().equalsIgnoreCase("cpu-list")) {
            return parse("none");
        }
        Optional<HydraObjects> objects = Keywords.isObject(text) || text.equals("none")
                ? Optional.empty()
                : HydraObjects.parse(text).filter(HydraObjects::isOnlyHydras);
        if (objects.isPresent()) {
            return of(new CpuPattern.Hydra(objects.get(), objects.get()), text);
        }
        String keyword = Keywords.keywordOrObject(words.get(0), "none");
        var modifiers = new HashSet<String>();
        for (String word : words.subList(1, words.size())) {
            modifiers.add(Keywords.keyword(word, List.of("if-supported", "overload-allowed")));
        }
        return new Binding(
                keyword.equals("none") ? Optional.empty() : Optional.of(Keywords.level(keyword)),
                Optional.empty(),
                modifiers.contains("if-supported"),
                modifiers.contains("overload-allowed"),
                text);
    }

    Binding allowingOverload() {
        return new Binding(level, pattern, ifSupported, true, text);
    }

    public boolean isGiven() {
        return !text.isEmpty();
    }

    /** Returns whether it asks for no binding. */
    public boolean isNone() {
        return isGiven() && level.isEmpty() && pattern.isEmpty();
    }

    @Override
    public String toString() {
        return text;
    }
}
