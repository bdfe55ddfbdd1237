package io.orrery.cli.options;

/** Ends a command with status 0 while its options are read, as {@code --help} does. The message is what to print. */
public final class EarlyAnswer extends RuntimeException {
    private static final long serialVersionUID = 1;

    public EarlyAnswer(String text) {
        super(text, null, false, false);
    }
}
