package io.orrery.pmi;

/** The peer broke the protocol. */
public final class PmiException extends Exception {
    private static final long serialVersionUID = 1;
    private static final int QUOTED_CHARACTERS = 60;

    public PmiException(String reason) {
        super(reason);
    }

    /** Returns the start of what a peer sent, safe to print. */
    public static String quote(String text) {
        String start = text.length() > QUOTED_CHARACTERS ? text.substring(0, QUOTED_CHARACTERS) + "..." : text;
        return "'" + start.replaceAll("[^ -~]", "?") + "'";
    }
}
