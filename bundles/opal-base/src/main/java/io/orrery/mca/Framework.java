package io.orrery.mca;

/**
 * A named interface that components provide.
 *
 * @param name also the name of the variable that holds its selection list
 * @param question what its components answer, for {@code orrery info}
 */
public record Framework<C extends Selectable>(String name, Class<C> type, Selects selects, String question) {
    /** How many of the components that accept are used. */
    public enum Selects {
        ONE,
        ALL
    }
}
