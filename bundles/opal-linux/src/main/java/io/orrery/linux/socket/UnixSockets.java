package io.orrery.linux.socket;

import static io.orrery.linux.libc.Libc.GLIBC;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.sun.jna.Native;
import io.orrery.base.RawText;
import io.orrery.linux.SystemError;
import io.orrery.linux.descriptor.Descriptors;
import io.orrery.linux.libc.Libc;
import io.orrery.linux.process.ThisProcess;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Unix stream sockets with abstract names: those leave no file, and a long or private TMPDIR does not matter. */
public final class UnixSockets {
    private static final short AF_UNIX = 1;
    private static final int STREAM = 1 | Libc.O_CLOEXEC;
    private static final int SOL_SOCKET = 1;
    private static final int SO_PEERCRED = 17;
    private static final int BACKLOG = 65535;

    /** The process that made the other end. Its pid is 0 if it is outside our pid namespace. */
    public record Peer(int pid, int user) {}

    /** The start of a listener's line in {@code /proc/net/unix}, where a connected socket has other flags. */
    private static final String LISTENER = "\\S+ \\S+ \\S+ 00010000 \\S+ \\S+ +\\S+ @";

    private UnixSockets() {}

    /**
     * Returns the endings of the listeners' names that start in a given way, sorted. Without /proc there are none.
     *
     * @param ending a regular expression
     */
    public static List<String> listenersAfter(String start, String ending) {
        Pattern line = Pattern.compile(LISTENER + Pattern.quote(start) + "(" + ending + ")");
        try (Stream<String> lines = Files.lines(Path.of("/proc/net/unix"), ISO_8859_1)) {
            return lines.map(line::matcher)
                    .filter(Matcher::matches)
                    .map(match -> match.group(1))
                    .sorted()
                    .distinct()
                    .toList();
        } catch (IOException | UncheckedIOException e) {
            return List.of();
        }
    }

    /** Returns a listener that does not block. Anyone can connect to it, so check the {@link #peerOf peer}. */
    public static Tcp.Listener listen(String name) throws SystemError {
        int fd = Libc.check("socket", GLIBC.socket(AF_UNIX, STREAM | Libc.O_NONBLOCK, 0));
        byte[] address = address(name);
        if (GLIBC.bind(fd, address, address.length) < 0 || GLIBC.listen(fd, BACKLOG) < 0) {
            throw closing(fd, "listen");
        }
        return new Tcp.Listener(fd, 0);
    }

    /** Blocks until somebody calls, and returns true; or until the other descriptor is readable or at its end. */
    public static boolean awaitCaller(Tcp.Listener listener, int stop) {
        int pollIn = 1;
        // Each pair is a struct pollfd, whose last half holds what has happened.
        int[] watched = {listener.fd(), pollIn, stop, pollIn};
        while (GLIBC.poll(watched, 2, -1) < 0) {
            // A signal has interrupted it.
        }
        return watched[3] == pollIn;
    }

    /** Returns a socket that only keeps others from having its name. */
    static int holdName(String name) throws SystemError {
        int fd = Libc.check("socket", GLIBC.socket(AF_UNIX, STREAM, 0));
        byte[] address = address(name);
        if (GLIBC.bind(fd, address, address.length) < 0) {
            throw closing(fd, "bind");
        }
        return fd;
    }

    /** Returns a socket that blocks. */
    public static int connect(String name) throws SystemError {
        int fd = Libc.check("socket", GLIBC.socket(AF_UNIX, STREAM, 0));
        byte[] address = address(name);
        if (GLIBC.connect(fd, address, address.length) < 0) {
            throw closing(fd, "connect");
        }
        return fd;
    }

    /** Returns nothing if the descriptor is not an open socket. */
    public static Optional<Peer> peerOf(int fd) {
        int[] credentials = new int[3];
        boolean known = GLIBC.getsockopt(
                        fd, SOL_SOCKET, SO_PEERCRED, credentials, new int[] {credentials.length * Integer.BYTES})
                == 0;
        return known ? Optional.of(new Peer(credentials[0], credentials[1])) : Optional.empty();
    }

    public static boolean isOurUsers(int fd) {
        return peerOf(fd).filter(peer -> peer.user() == ThisProcess.userId()).isPresent();
    }

    private static SystemError closing(int fd, String call) {
        var error = Libc.error(call, Native.getLastError());
        Descriptors.close(fd);
        return error;
    }

    private static byte[] address(String name) {
        byte[] bytes = RawText.encode(name);
        return ByteBuffer.allocate(Short.BYTES + 1 + bytes.length)
                .order(ByteOrder.nativeOrder())
                .putShort(AF_UNIX)
                .put((byte) 0)
                .put(bytes)
                .array();
    }
}
