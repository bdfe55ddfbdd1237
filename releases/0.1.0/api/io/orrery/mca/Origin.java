package io.orrery.mca;

public record Origin(Origin.Source source, String detail) {
    public enum Source {
        OVERRIDE_FILE, API, COMMAND_LINE, ENVIRONMENT, FILE, DEFAULT;
    }
    public String label() { throw null; }
    public String describe() { throw null; }
}
