package io.orrery.support;

/** Counted nouns for messages. */
public final class Plural {
    private Plural() {}

    /** Returns text such as {@code 1 job} or {@code 2 jobs}. */
    public static String of(long count, String noun) {
        return count + " " + noun + (count == 1 ? "" : "s");
    }
}
