package io.orrery.mca;

public record Framework<C extends Selectable>(String name, Class<C> type, Framework.Selects selects, String question) {
    public enum Selects {
        ONE, ALL;
    }
}
