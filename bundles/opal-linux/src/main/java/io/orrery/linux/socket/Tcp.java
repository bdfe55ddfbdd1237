package io.orrery.linux.socket;

import static io.orrery.linux.libc.Libc.GLIBC;

import com.sun.jna.Native;
import io.orrery.linux.SystemError;
import io.orrery.linux.descriptor.Descriptors;
import io.orrery.linux.libc.Libc;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.HexFormat;

/** TCP sockets that do not block. An address is IPv4 or IPv6, as its bytes in hex. */
public final class Tcp {
    public static final String LOOPBACK = "7f000001";

    private static final short AF_INET = 2;
    private static final short AF_INET6 = 10;
    private static final int STREAM = 1 | Libc.O_CLOEXEC | Libc.O_NONBLOCK;
    private static final int IPPROTO_TCP = 6;
    private static final int TCP_NODELAY = 1;
    private static final int TCP_INFO = 11;
    private static final int TCP_QUICKACK = 12;
    private static final int EINPROGRESS = 115;
    private static final int BACKLOG = 65535;

    /** A listening socket. */
    public record Listener(int fd, int port) {}

    private Tcp() {}

    /** Acknowledges what has been read now, and not up to 40 ms later. The kernel does not keep this setting. */
    public static void acknowledge(int fd) {
        GLIBC.setsockopt(fd, IPPROTO_TCP, TCP_QUICKACK, new int[] {1}, Integer.BYTES);
    }

    /** Lets the peer read the end of the stream, while this side can still see it close. */
    public static void shutDownWrites(int fd) {
        GLIBC.shutdown(fd, /* how= */ 1);
    }

    /**
     * Returns whether the peer's kernel still answers, as it does for a stopped process and not behind a partition. The
     * caller must have kept sending. A peer whose buffer is full is probed up to two minutes apart, so there it counts
     * as answering until two probes are unanswered.
     */
    public static boolean isAcknowledged(int fd, Duration within) {
        int[] words = new int[16];
        if (GLIBC.getsockopt(fd, IPPROTO_TCP, TCP_INFO, words, new int[] {Integer.BYTES * words.length}) != 0) {
            return false;
        }
        ByteBuffer info = ByteBuffer.allocate(Integer.BYTES * words.length).order(ByteOrder.nativeOrder());
        info.asIntBuffer().put(words);
        // The offsets of struct tcp_info.
        boolean established = info.get(0) == 1;
        int unansweredProbes = Byte.toUnsignedInt(info.get(3));
        int unacknowledgedSegments = info.getInt(24);
        long millisSinceAcknowledged = Integer.toUnsignedLong(info.getInt(56));
        return established
                && (millisSinceAcknowledged < within.toMillis()
                        || (unacknowledgedSegments == 0 && unansweredProbes < 2));
    }

    /** Listens on one address, at a port that the kernel picks. */
    public static Listener listen(String address) throws SystemError {
        int fd = socket(address);
        try {
            byte[] name = socketName(address, 0);
            Libc.check("bind", GLIBC.bind(fd, name, name.length));
            Libc.check("listen", GLIBC.listen(fd, BACKLOG));
            Libc.check("getsockname", GLIBC.getsockname(fd, name, new int[] {name.length}));
            return new Listener(fd, ByteBuffer.wrap(name).getChar(2));
        } catch (SystemError e) {
            Descriptors.close(fd);
            throw e;
        }
    }

    /** Binds a port and lets go of it. Without SO_REUSEADDR, which the port's next user may not set either. */
    static void tryBinding(String address, int port) throws SystemError {
        int fd = socket(address);
        try {
            byte[] name = socketName(address, port);
            Libc.check("bind", GLIBC.bind(fd, name, name.length));
        } finally {
            Descriptors.close(fd);
        }
    }

    /** Returns a waiting connection, or {@link Descriptors#NONE}. */
    public static int accept(Listener listener) throws SystemError {
        int fd = GLIBC.accept4(listener.fd(), 0, 0, Libc.O_CLOEXEC | Libc.O_NONBLOCK);
        int errno = Native.getLastError();
        if (fd < 0 && (errno == SystemError.EMFILE || errno == SystemError.ENFILE)) {
            throw Libc.error("accept", errno);
        }
        return fd < 0 ? Descriptors.NONE : withoutDelay(fd);
    }

    /** Starts to connect. A failure that takes time shows as the end of the stream. */
    public static int connect(String address, int port) throws SystemError {
        int fd = withoutDelay(socket(address));
        byte[] name = socketName(address, port);
        int errno = GLIBC.connect(fd, name, name.length) == 0 ? EINPROGRESS : Native.getLastError();
        if (errno != EINPROGRESS) {
            Descriptors.close(fd);
            throw Libc.error("connect", errno);
        }
        return fd;
    }

    private static boolean isVersion4(String address) {
        return address.length() == LOOPBACK.length();
    }

    private static int socket(String address) throws SystemError {
        return Libc.check("socket", GLIBC.socket(isVersion4(address) ? AF_INET : AF_INET6, STREAM, 0));
    }

    private static int withoutDelay(int fd) {
        GLIBC.setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, new int[] {1}, Integer.BYTES);
        return fd;
    }

    /** Returns a sockaddr_in or a sockaddr_in6. */
    private static byte[] socketName(String address, int port) {
        boolean four = isVersion4(address);
        return ByteBuffer.allocate(four ? 16 : 28)
                .order(ByteOrder.nativeOrder())
                .putShort(four ? AF_INET : AF_INET6)
                .order(ByteOrder.BIG_ENDIAN)
                .putShort((short) port)
                .put(four ? 4 : 8, HexFormat.of().parseHex(address))
                .array();
    }
}
