package io.orrery.pmi;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import org.jspecify.annotations.Nullable;

/** Cuts a stream of bytes into messages, however it arrives. */
public final class PmiReader {
    /** Far above any message with a legal key and value. */
    public static final int MAX_MESSAGE_BYTES = 8192;

    private final StringBuilder pending = new StringBuilder(0);
    private int start;

    public void feed(byte[] bytes) {
        pending.delete(0, start).append(new String(bytes, ISO_8859_1));
        start = 0;
    }

    /** Returns the next message, or null until it is complete. A connection changes format after its init line. */
    public @Nullable PmiMessage next(PmiFormat format) throws PmiException {
        return format == PmiFormat.V1 ? nextLine() : nextFrame();
    }

    private @Nullable PmiMessage nextLine() throws PmiException {
        boolean isLong = pending.substring(start, Math.min(pending.length(), start + PmiFormat.LONG_COMMAND.length()))
                .equals(PmiFormat.LONG_COMMAND);
        String ending = isLong ? PmiFormat.END_OF_LONG_COMMAND : "\n";
        int end = pending.indexOf(ending, start);
        requireWithinLimit((end < 0 ? pending.length() : end) - start);
        if (end < 0) {
            return null;
        }
        String line = pending.substring(start, end);
        start = end + ending.length();
        return PmiFormat.V1.decode(line);
    }

    private @Nullable PmiMessage nextFrame() throws PmiException {
        int body = start + PmiFormat.LENGTH_CHARACTERS;
        if (pending.length() < body) {
            return null;
        }
        String header = pending.substring(start, body);
        int length;
        try {
            length = Integer.parseUnsignedInt(header.strip());
        } catch (NumberFormatException e) {
            throw new PmiException(PmiException.quote(header) + " is not the length of a PMI-2 message");
        }
        requireWithinLimit(length);
        if (pending.length() < body + length) {
            return null;
        }
        start = body + length;
        return PmiFormat.V2.decode(pending.substring(body, start));
    }

    private static void requireWithinLimit(int length) throws PmiException {
        if (length > MAX_MESSAGE_BYTES) {
            throw new PmiException("a message is longer than the limit of " + MAX_MESSAGE_BYTES + " bytes");
        }
    }
}
