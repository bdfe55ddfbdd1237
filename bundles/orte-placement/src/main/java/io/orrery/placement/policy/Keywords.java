package io.orrery.placement.policy;

import io.orrery.topo.Level;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** The words of {@code --map-by}, {@code --rank-by} and {@code --bind-to}. Case is ignored, and a prefix will do. */
public final class Keywords {
    static final String OBJECTS = "hwthread, core, l1cache, l2cache, l3cache, socket (or package), numa, board";

    private Keywords() {}

    /**
     * Returns the first keyword that starts with the word, trying the given ones before the objects.
     *
     * @throws IllegalArgumentException if there is none
     */
    static String keywordOrObject(String word, String... keywords) {
        var all = new ArrayList<>(List.of(keywords));
        all.addAll(List.of("core", "socket", "package", "numa", "hwthread", "l1cache", "l2cache", "l3cache", "board"));
        String found = keyword(word, all);
        return found.equals("package") ? "socket" : found;
    }

    public static String keyword(String word, List<String> keywords) {
        String prefix = word.strip().toLowerCase(Locale.ROOT);
        for (String keyword : keywords) {
            if (!prefix.isEmpty() && keyword.startsWith(prefix)) {
                return keyword;
            }
        }
        throw new IllegalArgumentException("'" + word + "' is not one of " + String.join(", ", keywords));
    }

    static boolean isObject(String word) {
        return List.of("core", "socket", "numa", "hwthread").contains(word);
    }

    static Level level(String object) {
        return Level.valueOf(object.toUpperCase(Locale.ROOT));
    }

    /** Returns the policy's own word, then each modifier. Open MPI 5 separates those with colons, and 4 with commas. */
    static List<String> words(String policy) {
        return List.of(policy.replace(',', ':').split(":", -1));
    }
}
