package io.orrery.linux.socket;

import io.orrery.linux.SystemError;
import io.orrery.linux.descriptor.Descriptors;
import java.util.List;
import java.util.Optional;

/**
 * Keeps a TCP port from other launchers, while leaving it for a rank to bind. The lock is an abstract Unix socket that
 * is named after the port. Like the port, it belongs to the network namespace whatever the user, and it goes with its
 * process.
 */
public final class PortLock implements AutoCloseable {
    private static final int EAFNOSUPPORT = 97;
    private static final int EADDRINUSE = 98;
    private static final int EADDRNOTAVAIL = 99;
    private static final List<String> ALL_ADDRESSES = List.of("0".repeat(8), "0".repeat(32));

    private final int fd;

    private PortLock(int fd) {
        this.fd = fd;
    }

    /** Returns nothing if the port is locked, is in use on any address, or is not this user's to bind. */
    public static Optional<PortLock> tryTake(int port) throws SystemError {
        int fd = Descriptors.NONE;
        try {
            // The lock comes first, so that no launcher's test gets in the way of another's ranks.
            fd = UnixSockets.holdName("orrery-port-" + port);
            for (String address : ALL_ADDRESSES) {
                requireFree(address, port);
            }
            return Optional.of(new PortLock(fd));
        } catch (SystemError e) {
            Descriptors.close(fd);
            if (e.errno() == EADDRINUSE || e.errno() == SystemError.EACCES) {
                return Optional.empty();
            }
            throw e;
        }
    }

    private static void requireFree(String address, int port) throws SystemError {
        try {
            Tcp.tryBinding(address, port);
        } catch (SystemError e) {
            boolean familyIsOff = e.errno() == EAFNOSUPPORT || e.errno() == EADDRNOTAVAIL;
            if (!familyIsOff) {
                throw e;
            }
        }
    }

    @Override
    public void close() {
        Descriptors.close(fd);
    }
}
