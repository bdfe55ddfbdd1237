package io.orrery.dvm.remote;

import io.orrery.base.RawText;
import io.orrery.dvm.protocol.Reply;
import io.orrery.support.Frames;
import java.util.List;
import java.util.Optional;

/**
 * How a program opens its connection. It sends one byte without descriptors, which tells it from a command, and then a frame that names its release. The
 * DVM answers with a {@link Reply}, as it does to a command. This much must stay as it is, so that any two releases find out that they differ.
 */
public final class Greeting {
    private static final String OPENING = "orrery-program ";

    private Greeting() {}

    public static String release() {
        return String.valueOf(Greeting.class.getPackage().getImplementationVersion());
    }

    /** Returns the byte and the frame. */
    public static byte[] encode() {
        return Frames.flatten(Frames.join(new byte[1], List.of(RawText.encode(OPENING + release()))));
    }

    /** Returns the release that a frame's body names; nothing if it is no greeting. */
    public static Optional<String> decode(byte[] body) {
        String text = RawText.decode(body);
        return text.startsWith(OPENING) ? Optional.of(text.substring(OPENING.length())) : Optional.empty();
    }
}
