package io.orrery.linux.descriptor;

import static io.orrery.linux.libc.Libc.GLIBC;

import com.sun.jna.Platform;
import io.orrery.base.RawText;
import io.orrery.linux.SystemError;
import io.orrery.linux.libc.Libc;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.Arrays;

/** Makes and closes descriptors. All are closed on exec. */
public final class Descriptors {
    /** Stands for a descriptor that is not there. */
    public static final int NONE = -1;

    private static final int F_SETFL = 4;
    private static final int F_DUPFD_CLOEXEC = 1030;
    private static final int AF_UNIX = 1;
    private static final int SOCK_STREAM = 1;
    private static final long TCGETS = 0x5401;
    private static final long TCSETS = 0x5402;
    private static final long TIOCGWINSZ = 0x5413;
    private static final long TIOCSWINSZ = 0x5414;
    private static final long FIONREAD = 0x541b;
    private static final long TIOCSPTLCK = 0x40045431;
    private static final long TIOCGPTN = 0x80045430L;

    /** The two ends of a connection to a child. Ours does not block; theirs does. */
    public record Ends(int ours, int theirs) {}

    private Descriptors() {}

    public static Ends pipeFromChild() throws SystemError {
        int[] fds = pipe();
        return ends(fds[0], fds[1]);
    }

    public static Ends pipeToChild() throws SystemError {
        int[] fds = pipe();
        return ends(fds[1], fds[0]);
    }

    /** Returns a file that has no name and is only in memory, to be read from its start. */
    public static int inMemory(byte[] content) throws SystemError {
        int closeOnExec = 1;
        int fd = Libc.check("memfd_create", GLIBC.memfd_create(Libc.cString("orrery-input"), closeOnExec));
        try {
            Libc.check("write", (int) GLIBC.pwrite(fd, content, content.length, 0));
            return fd;
        } catch (SystemError e) {
            close(fd);
            throw e;
        }
    }

    public static Ends socketPair() throws SystemError {
        int[] fds = new int[2];
        Libc.check("socketpair", GLIBC.socketpair(AF_UNIX, SOCK_STREAM | Libc.O_CLOEXEC, 0, fds));
        return ends(fds[0], fds[1]);
    }

    /**
     * Returns a terminal that passes a child's output unchanged.
     *
     * @param size as from {@link #terminalSize}
     */
    public static Ends terminalFromChild(int size) throws SystemError {
        int flags = Libc.O_RDWR | Libc.O_NOCTTY | Libc.O_CLOEXEC;
        int master = Libc.check("open /dev/ptmx", GLIBC.open(Libc.cString("/dev/ptmx"), flags, 0));
        try {
            byte[] number = new byte[4];
            Libc.check("unlockpt", GLIBC.ioctl(master, TIOCSPTLCK, number));
            Libc.check("ptsname", GLIBC.ioctl(master, TIOCGPTN, number));
            String name = "/dev/pts/"
                    + ByteBuffer.wrap(number).order(ByteOrder.nativeOrder()).getInt();
            int slave = Libc.check("open " + name, GLIBC.open(Libc.cString(name), flags, 0));
            byte[] termios = new byte[64];
            GLIBC.ioctl(slave, TCGETS, termios);
            // Without output flags, LF does not become CR LF.
            Arrays.fill(termios, 4, 8, (byte) 0);
            GLIBC.ioctl(slave, TCSETS, termios);
            GLIBC.ioctl(
                    slave,
                    TIOCSWINSZ,
                    ByteBuffer.allocate(8)
                            .order(ByteOrder.nativeOrder())
                            .putInt(size)
                            .array());
            return ends(master, slave);
        } catch (SystemError e) {
            close(master);
            throw e;
        }
    }

    /** Returns the rows and columns of a terminal, as the first four bytes of a struct winsize; 0 if it has none. */
    public static int terminalSize(int fd) {
        byte[] size = new byte[8];
        GLIBC.ioctl(fd, TIOCGWINSZ, size);
        return ByteBuffer.wrap(size).order(ByteOrder.nativeOrder()).getInt();
    }

    /** Returns {@link #NONE} if there is no descriptor left. */
    public static int duplicate(int fd) {
        return Math.max(NONE, GLIBC.fcntl(fd, F_DUPFD_CLOEXEC, 0));
    }

    /** Makes a standard descriptor a copy of another. */
    public static void replace(int standard, int with) {
        GLIBC.dup2(with, standard);
    }

    /** Returns how many bytes a pipe holds. */
    public static int unreadBytes(int pipe) {
        byte[] count = new byte[4];
        GLIBC.ioctl(pipe, FIONREAD, count);
        return ByteBuffer.wrap(count).order(ByteOrder.nativeOrder()).getInt();
    }

    /** Makes standard output and standard error the end of a file, which only its owner can read. */
    public static void logTo(Path file) throws SystemError {
        int appendOrCreate = 0x441;
        int noFollow = Platform.isIntel() ? 0x20000 : 0x8000;
        int fd = Libc.check("open", GLIBC.open(Libc.cString(RawText.of(file)), appendOrCreate | noFollow, 0600));
        GLIBC.dup2(fd, 1);
        GLIBC.dup2(fd, 2);
        close(fd);
    }

    public static boolean isTerminal(int fd) {
        return GLIBC.isatty(fd) == 1;
    }

    public static void close(int fd) {
        if (fd != NONE) {
            GLIBC.close(fd);
        }
    }

    /** Returns the end to read and the end to write. Both block. */
    public static int[] pipe() throws SystemError {
        int[] fds = new int[2];
        Libc.check("pipe", GLIBC.pipe2(fds, Libc.O_CLOEXEC));
        return fds;
    }

    public static void stopBlocking(int fd) {
        GLIBC.fcntl(fd, F_SETFL, Libc.O_NONBLOCK);
    }

    private static Ends ends(int ours, int theirs) {
        stopBlocking(ours);
        return new Ends(ours, theirs);
    }
}
