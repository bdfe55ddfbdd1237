package io.orrery.cli.dvm;

import io.orrery.base.RawText;
import io.orrery.linux.process.Limits;
import io.orrery.support.ResourceLimits;
import java.nio.ByteBuffer;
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
 * then a length in four bytes, and so many bytes of fields that each end in NUL; then a byte for each signal.
 *
 * @param terminals bit 0 if standard output is a terminal, bit 1 for standard error, and bit 2 for standard input
 */
record ClientRequest(
        Limits limits,
        int terminals,
        int terminalSize,
        String directory,
        List<String> arguments,
        Map<String, String> environment) {
    /** The first field. It changes with the format, or with the replies. */
    private static final String VERSION = "orrery1";

    /** Above what Linux passes to a program. */
    static final int MAX_BYTES = 8 << 20;

    // A reply is one of these and a byte, which only EXIT uses.
    static final byte ACCEPTED = 'A';
    static final byte RELAY_INPUT = 'I';
    static final byte CATCH_JOB_CONTROL = 'J';
    static final byte SUSPEND = 'S';
    static final byte EXIT = 'X';

    byte[] encode() {
        var fields = new ArrayList<Object>(List.of(VERSION, limits.umask(), terminals, terminalSize));
        ResourceLimits.NAMES.forEach(resource -> fields.add(limits.soft().getOrDefault(resource, -1L)));
        fields.addAll(List.of(directory, arguments.size()));
        fields.addAll(arguments);
        environment.forEach((name, value) -> fields.add(name + "=" + value));
        byte[] bytes = RawText.encode(fields.stream().map(field -> field + "\0").collect(Collectors.joining()));
        return ByteBuffer.allocate(Integer.BYTES + bytes.length)
                .putInt(bytes.length)
                .put(bytes)
                .array();
    }

    /** Reads the fields; nothing if they are not this release's. */
    static Optional<ClientRequest> decode(byte[] bytes) {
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
