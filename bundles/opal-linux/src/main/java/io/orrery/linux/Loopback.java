package io.orrery.linux;

import com.sun.jna.Native;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** TCP on 127.0.0.1. The sockets do not block once they are returned. */
public final class Loopback {
    private static final short AF_INET = 2;
    private static final int SOCK_STREAM = 1;
    private static final int IPPROTO_TCP = 6;
    private static final int TCP_NODELAY = 1;
    private static final int ADDRESS_BYTES = 16;
    private static final int BACKLOG = 65535;

    /** A listening socket. */
    public record Listener(int fd, int port) {}

    private Loopback() {}

    /** Listens on a port that the kernel picks. */
    public static Listener listen() throws SystemError {
        int fd = Libc.check("socket", Libc.socket(AF_INET, SOCK_STREAM | Libc.O_CLOEXEC | Libc.O_NONBLOCK, 0));
        try {
            byte[] address = address(0);
            Libc.check("bind to 127.0.0.1", Libc.bind(fd, address, ADDRESS_BYTES));
            Libc.check("listen", Libc.listen(fd, BACKLOG));
            Libc.check("getsockname", Libc.getsockname(fd, address, new int[] {ADDRESS_BYTES}));
            return new Listener(fd, ByteBuffer.wrap(address).getChar(2));
        } catch (SystemError e) {
            Descriptors.close(fd);
            throw e;
        }
    }

    /** Returns a waiting connection, or {@link Descriptors#NONE}. */
    public static int accept(Listener listener) throws SystemError {
        int fd = Libc.accept4(listener.fd(), 0, 0, Libc.O_CLOEXEC | Libc.O_NONBLOCK);
        int errno = Native.getLastError();
        if (fd < 0 && (errno == SystemError.EMFILE || errno == SystemError.ENFILE)) {
            throw new SystemError("accept", errno);
        }
        return fd < 0 ? Descriptors.NONE : withoutDelay(fd);
    }

    /** Starts to connect. A refusal shows as the end of the stream. */
    public static int connect(int port) throws SystemError {
        int fd = Libc.check("socket", Libc.socket(AF_INET, SOCK_STREAM | Libc.O_CLOEXEC | Libc.O_NONBLOCK, 0));
        Libc.connect(withoutDelay(fd), address(port), ADDRESS_BYTES);
        return fd;
    }

    private static int withoutDelay(int fd) {
        Libc.setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, new int[] {1}, Integer.BYTES);
        return fd;
    }

    private static byte[] address(int port) {
        return ByteBuffer.allocate(ADDRESS_BYTES)
                .order(ByteOrder.nativeOrder())
                .putShort(AF_INET)
                .order(ByteOrder.BIG_ENDIAN)
                .putShort((short) port)
                .put(new byte[] {127, 0, 0, 1})
                .array();
    }
}
