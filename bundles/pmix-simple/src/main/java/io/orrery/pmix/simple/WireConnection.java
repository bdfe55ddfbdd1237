package io.orrery.pmix.simple;

import io.orrery.base.ProblemException;
import io.orrery.linux.descriptor.DescriptorInput;
import io.orrery.linux.descriptor.DescriptorOutput;
import io.orrery.linux.process.ThisProcess;
import io.orrery.pmi.KvsConnection;
import io.orrery.pmi.PmiException;
import io.orrery.pmi.PmiFormat;
import io.orrery.pmi.PmiMessage;
import io.orrery.pmi.PmiReader;
import io.orrery.pmi.ProcessMapping;
import io.orrery.pmix.Connection;
import io.orrery.pmix.Identity;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/** A PMI-1 client: one request and one reply at a time. */
final class WireConnection extends KvsConnection {
    /** Hydra reads a whole request into a buffer of the size that it offers for the value alone. */
    private static final int MAX_VALUE_BYTES = 700;

    private final InputStream in;
    private final OutputStream out;
    private final PmiReader reader = new PmiReader();
    private final byte[] buffer = new byte[PmiReader.MAX_MESSAGE_BYTES];
    private final String space;
    private final int valueLimit;
    private final Identity identity;

    WireConnection(int fd, int rank, int size) {
        in = new DescriptorInput(fd);
        out = new DescriptorOutput(fd);
        call("init", "pmi_version", 1, "pmi_subversion", 1);
        valueLimit = Math.min(MAX_VALUE_BYTES, number(call("get_maxes"), "vallen_max"));
        space = call("get_my_kvsname").optional("kvsname");
        PmiMessage mapping = exchange("get", "kvsname", space, "key", "PMI_process_mapping");
        identity = new Identity(
                space,
                rank,
                size,
                number(call("get_appnum"), "appnum"),
                number(call("get_universe_size"), "size"),
                succeeded(mapping)
                        ? ProcessMapping.neighbours(mapping.optional("value"), rank, size)
                        : neighboursByName(rank, size),
                Map.of());
    }

    /** A server leaves out a mapping that is too long for a value. */
    private List<Integer> neighboursByName(int rank, int size) {
        put("orrery-host-" + rank, ThisProcess.hostName());
        barrier();
        return IntStream.range(0, size)
                .filter(peer -> get("orrery-host-" + peer).equals(ThisProcess.hostName()))
                .boxed()
                .toList();
    }

    @Override
    public Identity identity() {
        return identity;
    }

    @Override
    public Set<Connection.Ability> abilities() {
        return Set.of(Connection.Ability.DATA, Connection.Ability.NAME_SERVICE);
    }

    @Override
    protected int valueLimit() {
        return valueLimit;
    }

    @Override
    protected void put(String key, String value) {
        call("put", "kvsname", space, "key", key, "value", value);
    }

    @Override
    protected void barrier() {
        call("barrier_in");
    }

    @Override
    protected String get(String key) {
        return call("get", "kvsname", space, "key", key).optional("value");
    }

    @Override
    public void publish(String service, String port) {
        call("publish_name", "service", service, "port", port);
    }

    @Override
    public Optional<String> lookup(String service) {
        PmiMessage reply = exchange("lookup_name", "service", service);
        if (reply.optional("msg").equals("no_name_service")) {
            throw failure("lookup_name", "the server has no name service");
        }
        return succeeded(reply)
                ? Optional.of(reply.optional("port")).filter(port -> !port.isEmpty())
                : Optional.empty();
    }

    @Override
    public void unpublish(String service) {
        call("unpublish_name", "service", service);
    }

    @Override
    public void abort(int status, String message) {
        // Hydra takes no message, and drops a word that is not name=value.
        send(PmiMessage.of(
                "abort",
                "exitcode",
                status,
                "message",
                message.substring(0, Math.min(message.length(), 200)).replaceAll("[^!-~]|=", "_") + "."));
    }

    @Override
    public void close() {
        call("finalize");
    }

    private PmiMessage call(String command, Object... fields) {
        PmiMessage reply = exchange(command, fields);
        if (!succeeded(reply)) {
            throw failure(command, "the server answered " + reply.fields());
        }
        return reply;
    }

    private PmiMessage exchange(String command, Object... fields) {
        send(PmiMessage.of(command, fields));
        try {
            PmiMessage reply = reader.next(PmiFormat.V1);
            while (reply == null) {
                int count = in.read(buffer);
                if (count < 0) {
                    throw new EOFException("the launcher closed the connection");
                }
                reader.feed(Arrays.copyOf(buffer, count));
                reply = reader.next(PmiFormat.V1);
            }
            return reply;
        } catch (IOException | PmiException e) {
            throw failure(command, String.valueOf(e.getMessage()));
        }
    }

    private void send(PmiMessage request) {
        try {
            out.write(PmiFormat.V1.encode(request));
        } catch (IOException e) {
            throw failure(request.command(), "the launcher closed the connection");
        }
    }

    private static boolean succeeded(PmiMessage reply) {
        return reply.optional("rc").isEmpty() || reply.optional("rc").equals("0");
    }

    private static int number(PmiMessage reply, String field) {
        try {
            return reply.requireInt(field);
        } catch (PmiException e) {
            throw failure(reply.command(), String.valueOf(e.getMessage()));
        }
    }

    private static ProblemException failure(String command, String cause) {
        return new ProblemException("the PMI request " + command + " failed", cause, "see what the launcher printed");
    }
}
