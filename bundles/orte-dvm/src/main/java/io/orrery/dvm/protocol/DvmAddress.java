package io.orrery.dvm.protocol;

import io.orrery.base.ProblemException;
import io.orrery.command.Invocation;
import io.orrery.linux.SystemError;
import io.orrery.linux.descriptor.Descriptors;
import io.orrery.linux.process.ThisProcess;
import io.orrery.linux.socket.Tcp;
import io.orrery.linux.socket.UnixSockets;
import io.orrery.support.Reasons;
import java.util.OptionalInt;

/**
 * Where a user's resident DVM listens. Clients call the main socket; those that it sends away because the DVM is full
 * wait in the backlog of the queue's socket, where they cost the DVM no descriptor.
 *
 * <p>The sockets' names are abstract, so that they leave no file and do not depend on TMPDIR. Anyone can take or call
 * such a name, so each side checks the other's user.
 */
public record DvmAddress(String name) {
    /** The DVM's ends of the two sockets. */
    public record Listeners(Tcp.Listener main, Tcp.Listener queue) {}

    private static final int MAX_NAME_LENGTH = 64;

    public static DvmAddress of(Invocation invocation) {
        String name = invocation.environment().getOrDefault("ORRERY_DVM", "");
        if (name.length() > MAX_NAME_LENGTH || !name.matches("[\\w.-]*")) {
            throw new ProblemException(
                    "invalid value for ORRERY_DVM",
                    "'" + name + "' is not a name of up to " + MAX_NAME_LENGTH
                            + " letters, digits, dots, dashes and underscores",
                    "choose another");
        }
        return new DvmAddress(name.isEmpty() ? "default" : name);
    }

    private String socket(String kind) {
        return "orrery-" + kind + "-" + ThisProcess.userId() + "-" + name;
    }

    public Listeners listen() {
        try {
            // In this order, a client that is sent to the queue always finds it.
            Tcp.Listener queue = UnixSockets.listen(socket("queue"));
            try {
                return new Listeners(UnixSockets.listen(socket("dvm")), queue);
            } catch (SystemError e) {
                Descriptors.close(queue.fd());
                throw e;
            }
        } catch (SystemError e) {
            OptionalInt other = connect();
            other.ifPresent(Descriptors::close);
            throw new ProblemException(
                    "cannot start the DVM '" + name + "'",
                    other.isPresent() ? "it is already running" : Reasons.of(e),
                    "stop it with orrery dvm stop, or name another with ORRERY_DVM");
        }
    }

    /** Returns nothing if no DVM runs. */
    public OptionalInt connect() {
        return connectTo(socket("dvm"));
    }

    /** Returns nothing if no DVM runs. It blocks while the backlog is full. */
    public OptionalInt joinQueue() {
        return connectTo(socket("queue"));
    }

    private OptionalInt connectTo(String address) {
        int socket;
        try {
            socket = UnixSockets.connect(address);
        } catch (SystemError e) {
            return OptionalInt.empty();
        }
        if (!UnixSockets.isOurUsers(socket)) {
            Descriptors.close(socket);
            throw new ProblemException(
                    "cannot use the DVM '" + name + "'",
                    "another user's process has taken its socket",
                    "name another with ORRERY_DVM");
        }
        return OptionalInt.of(socket);
    }
}
