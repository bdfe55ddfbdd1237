package io.orrery.base;

import java.io.Serializable;

/**
 * Something that went wrong, written for the user.
 *
 * @param what what happened
 * @param cause why, quoting real values; may span lines
 * @param remedy what to do about it; empty if there is nothing to suggest
 */
public record Problem(String what, String cause, String remedy) implements Serializable {
    /** Returns the message as the commands print it, ending in a newline. */
    public String render() {
        var text = new StringBuilder("orrery: error: ")
                .append(RawText.visible(what))
                .append('\n');
        if (!cause.isEmpty()) {
            text.append("  cause: ").append(indent(cause)).append('\n');
        }
        if (!remedy.isEmpty()) {
            text.append("  try:   ").append(indent(remedy)).append('\n');
        }
        return text.toString();
    }

    /** Returns what happened and why, for a warning or a log line. */
    public String summary() {
        return RawText.visible(cause.isEmpty() ? what : what + ": " + cause);
    }

    private static String indent(String text) {
        return RawText.visible(text).strip().replace("\n", "\n         ");
    }
}
