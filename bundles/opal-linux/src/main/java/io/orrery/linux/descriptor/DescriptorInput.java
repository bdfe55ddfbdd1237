package io.orrery.linux.descriptor;

import static io.orrery.linux.libc.Libc.GLIBC;

import io.orrery.linux.Signals;
import io.orrery.linux.SystemError;
import io.orrery.linux.libc.Libc;
import io.orrery.linux.libc.Scratch;
import java.io.IOException;
import java.io.InputStream;

/**
 * Reads a descriptor that came from another process, and may be a terminal. Closing it from another thread ends a read.
 * In the background of a terminal it waits: it is neither stopped nor takes what is typed.
 */
public final class DescriptorInput extends InputStream {
    private static final int SIG_BLOCK = 0;
    private static final int F_GETFL = 3;
    private static final int O_WRONLY = 1;
    private static final int SEEK_CUR = 1;

    private final SharedDescriptor source;

    /** The descriptor stays open. */
    public DescriptorInput(int fd) {
        this(new SharedDescriptor(fd, false, false));
    }

    private DescriptorInput(SharedDescriptor source) {
        this.source = source;
    }

    /** Returns a stream that closes the descriptor. */
    public static DescriptorInput owning(int fd) {
        return new DescriptorInput(new SharedDescriptor(fd, false, true));
    }

    /** Returns whether it is /dev/null. */
    public boolean isEmpty() {
        return FileIdentity.of(source.fd).isNullDevice();
    }

    /**
     * Returns whether a child can read it as it is, which holds for a file and a pipe that blocks. A terminal would stop
     * a child in another process group, and bash takes a socket for a sign that it is a remote shell.
     */
    public boolean suitsAChild() {
        FileIdentity file = FileIdentity.of(source.fd);
        return (file.isRegularFile() || file.isPipe())
                && (GLIBC.fcntl(source.fd, F_GETFL, 0) & (O_WRONLY | Libc.O_NONBLOCK)) == 0;
    }

    /** Returns the offset in a regular file, or -1 for anything else. */
    public long offset() {
        return FileIdentity.of(source.fd).isRegularFile() ? GLIBC.lseek(source.fd, 0, SEEK_CUR) : -1;
    }

    /** Reads a regular file, and leaves its offset, which other processes share, where it is. Returns -1 at the end. */
    public int readAt(long offset, byte[] bytes) throws SystemError {
        if (!source.enter()) {
            return -1;
        }
        try {
            int count = Libc.check("read", (int) GLIBC.pread(source.fd, bytes, bytes.length, offset));
            return count == 0 ? -1 : count;
        } finally {
            source.leave();
        }
    }

    /** Moves the offset in a regular file on, as a read would have. */
    public void advance(long count) {
        if (source.enter()) {
            GLIBC.lseek(source.fd, count, SEEK_CUR);
            source.leave();
        }
    }

    /** Returns a copy of the descriptor, for the caller to close; or {@link Descriptors#NONE}. */
    public int duplicate() {
        int copy = Descriptors.NONE;
        if (source.enter()) {
            copy = Descriptors.duplicate(source.fd);
            source.leave();
        }
        return copy;
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
        if (length == 0) {
            return 0;
        }
        if (!source.enter()) {
            return -1;
        }
        try {
            return readOpen(bytes, offset, length);
        } finally {
            source.leave();
        }
    }

    private int readOpen(byte[] bytes, int offset, int length) throws SystemError {
        // With SIGTTIN blocked, a read that loses the race with Ctrl-Z and bg fails, and does not stop us.
        long[] signals = new long[16];
        signals[0] = 1L << (Signals.TTIN - 1);
        GLIBC.sigprocmask(SIG_BLOCK, signals, 0);
        while (!source.isClosed()) {
            if (!source.await(inBackground()) || source.isClosed() || inBackground()) {
                continue;
            }
            try (Scratch scratch = Scratch.borrow()) {
                int count = scratch.read(source.handle(), length);
                if (count >= 0) {
                    scratch.copyTo(bytes, offset, count);
                    return count == 0 ? -1 : count;
                }
                if (!Scratch.isRetry(count) && !inBackground()) {
                    throw Libc.error("read", -count);
                }
            }
        }
        return -1;
    }

    private boolean inBackground() {
        int foreground = GLIBC.tcgetpgrp(source.fd);
        return foreground > 0 && foreground != GLIBC.getpgrp();
    }

    @Override
    public void close() {
        source.close();
    }
}
