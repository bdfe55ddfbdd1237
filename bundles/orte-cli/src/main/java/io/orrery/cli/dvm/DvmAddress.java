package io.orrery.cli.dvm;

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
 * Where a user's resident DVM listens. The socket's name is abstract, so that it leaves no file and does not depend on
 * TMPDIR. Anyone can take or call such a name, so each side checks the other's user.
 */
record DvmAddress(String name) {
    private static final int MAX_NAME_LENGTH = 64;

    static DvmAddress of(Invocation invocation) {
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

    private String socket() {
        return "orrery-dvm-" + ThisProcess.userId() + "-" + name;
    }

    Tcp.Listener listen() {
        try {
            return UnixSockets.listen(socket());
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
    OptionalInt connect() {
        int socket;
        try {
            socket = UnixSockets.connect(socket());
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
