package io.orrery.dvm.protocol;

import io.orrery.base.RawText;
import io.orrery.linux.process.Limits;
import io.orrery.support.Frames;
import io.orrery.support.ResourceLimits;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.Queue;
import java.util.stream.Collectors;

/**
 * What a client sends, as {@code libexec/client.c} does too. First comes one byte, with descriptors 0 to 2 attached;
 * then one of {@link Frames}, with fields that each end in NUL; then a byte for each signal.
 *
 * @param terminals which of the client's streams are terminals, as a sum of the constants here
 */
public record ClientRequest(
        Limits limits,
        int terminals,
        int terminalSize,
        String directory,
        List<String> arguments,
        Map<String, String> environment) {
    public static final int OUTPUT_IS_TERMINAL = 1;
    public static final int ERROR_IS_TERMINAL = 2;
    public static final int INPUT_IS_TERMINAL = 4;

    /** Above what Linux passes to a program. */
    public static final int MAX_MEBIBYTES = 8;

    /** The first field. It changes with the format. */
    private static final String VERSION = "orrery1";

    public boolean has(int terminal) {
        return (terminals & terminal) != 0;
    }

    /** Returns the frame. */
    public byte[] encode() {
        var fields = new ArrayList<Object>(List.of(VERSION, limits.umask(), terminals, terminalSize));
        ResourceLimits.NAMES.forEach(resource -> fields.add(limits.soft().getOrDefault(resource, -1L)));
        fields.addAll(List.of(directory, arguments.size()));
        fields.addAll(arguments);
        environment.forEach((name, value) -> fields.add(name + "=" + value));
        byte[] bytes = RawText.encode(fields.stream().map(field -> field + "\0").collect(Collectors.joining()));
        return Frames.allocate(bytes.length).put(bytes).array();
    }

    /** Reads a frame's body; nothing if it is not in this release's format. */
    public static Optional<ClientRequest> decode(byte[] bytes) {
        var fields = new ArrayDeque<>(RawText.splitAtNul(bytes));
        try {
            return fields.remove().equals(VERSION) ? Optional.of(read(fields)) : Optional.empty();
        } catch (NoSuchElementException | NumberFormatException e) {
            return Optional.empty();
        }
    }

    private static ClientRequest read(Queue<String> fields) {
        int umask = Integer.parseInt(fields.remove());
        int terminals = Integer.parseInt(fields.remove());
        int terminalSize = Integer.parseInt(fields.remove());
        var soft = new HashMap<String, Long>();
        for (String resource : ResourceLimits.NAMES) {
            soft.put(resource, Long.parseLong(fields.remove()));
        }
        String directory = fields.remove();
        var arguments = new ArrayList<String>();
        for (int left = Integer.parseInt(fields.remove()); left > 0; left--) {
            arguments.add(fields.remove());
        }
        return new ClientRequest(
                new Limits(umask, soft), terminals, terminalSize, directory, arguments, RawText.environment(fields));
    }
}
