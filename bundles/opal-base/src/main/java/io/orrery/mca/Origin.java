package io.orrery.mca;

/**
 * Where a value came from.
 *
 * @param detail the file and line, or the name of the environment variable; empty for other sources
 */
public record Origin(Source source, String detail) {
    /** Strongest first. */
    public enum Source {
        OVERRIDE_FILE,
        API,
        COMMAND_LINE,
        ENVIRONMENT,
        FILE,
        DEFAULT
    }

    /** Returns the source as {@code ompi_info} words it. */
    public String label() {
        return switch (source) {
            case OVERRIDE_FILE, FILE -> "file (" + detail + ")";
            case API -> "set";
            case COMMAND_LINE -> "command line";
            case ENVIRONMENT -> "environment";
            case DEFAULT -> "default";
        };
    }

    /** Returns the label, and the name of the environment variable if there is one. */
    public String describe() {
        return source == Source.ENVIRONMENT ? label() + " (" + detail + ")" : label();
    }
}
