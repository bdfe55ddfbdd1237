package io.orrery.dvm.protocol;

import io.orrery.base.ProblemException;
import io.orrery.headline.Headline;
import io.orrery.linux.SystemError;
import io.orrery.linux.descriptor.Descriptors;
import io.orrery.linux.process.ThisProcess;
import io.orrery.linux.socket.Tcp;
import io.orrery.linux.socket.UnixSockets;
import io.orrery.support.BatchJobs;
import io.orrery.support.Reasons;
import java.util.List;
import java.util.OptionalInt;

/**
 * Where a user's resident DVM listens. Clients call the main socket; those that it sends away because the DVM is full
 * wait in the backlog of the queue's socket, where they cost the DVM no descriptor.
 *
 * <p>The sockets' names are abstract, so that they leave no file and do not depend on TMPDIR. Anyone can take or call
 * such a name, so each side checks the other's user.
 *
 * @param allocation as {@link BatchJobs} names it; empty for a DVM that was started outside any
 */
public record DvmAddress(String name, String allocation) {
    /** The DVM's ends of the two sockets. */
    public record Listeners(Tcp.Listener main, Tcp.Listener queue) {
        public void close() {
            Descriptors.close(main.fd());
            Descriptors.close(queue.fd());
        }
    }

    /** Linux's limit on an abstract name, less one for the C client's NUL. */
    private static final int MAX_SOCKET_NAME = 106;

    /** Returns the value of ORRERY_DVM that means this DVM. */
    @Override
    public String toString() {
        return allocation.isEmpty() ? name : name + "@" + allocation;
    }

    private String socket(String kind) {
        return "orrery-" + kind + "-" + ThisProcess.userId() + "-" + this;
    }

    /** Returns this user's DVMs of this name that run in allocations, sorted. Without /proc there are none. */
    List<DvmAddress> namesakes() {
        return UnixSockets.listenersAfter(new DvmAddress(name, "").socket("dvm") + "@", "[\\w-]+").stream()
                .map(other -> new DvmAddress(name, other))
                .filter(DvmAddress::isOurUsers)
                .toList();
    }

    private boolean isOurUsers() {
        try {
            int socket = UnixSockets.connect(socket("dvm"));
            boolean ours = UnixSockets.isOurUsers(socket);
            Descriptors.close(socket);
            return ours;
        } catch (SystemError gone) {
            return false;
        }
    }

    public Listeners listen() {
        int excess = socket("queue").length() - MAX_SOCKET_NAME;
        if (excess > 0) {
            throw new ProblemException(
                    "cannot start the DVM '" + name + "'",
                    "'" + this + "' is too long for the name of a socket",
                    "make ORRERY_DVM shorter by " + excess);
        }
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
                    other.isPresent() ? Headline.NAME_TAKEN.with(name) : "cannot start the DVM '" + name + "'",
                    other.isPresent() ? "" : Reasons.of(e),
                    "stop it with orrery dvm stop, or name another with ORRERY_DVM");
        }
    }

    /** Returns nothing if no DVM runs. */
    OptionalInt connect() {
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
                    Headline.FOREIGN_DVM.with(name),
                    "another user's process has taken its socket",
                    "name another with ORRERY_DVM");
        }
        return OptionalInt.of(socket);
    }
}
