package io.orrery.linux;

import java.io.IOException;
import java.io.InputStream;

/**
 * Reads an inherited descriptor, which may be a terminal. Closing it from another thread ends a read, and leaves the
 * descriptor open. In the background of a terminal it waits: it is neither stopped nor takes what is typed.
 */
public final class DescriptorInput extends InputStream {
    private static final int POLLIN = 1;
    private static final int SIG_BLOCK = 0;
    private static final int RECHECK_MILLIS = 100;

    private final int fd;
    private final Scratch scratch = new Scratch();
    private volatile boolean closed;

    public DescriptorInput(int fd) {
        this.fd = fd;
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
        // With SIGTTIN blocked, a read that loses the race with Ctrl-Z and bg fails, and does not stop us.
        long[] signals = new long[16];
        signals[0] = 1L << (Signals.TTIN - 1);
        Libc.pthread_sigmask(SIG_BLOCK, signals, 0);
        while (!closed) {
            int[] waitedFor = {inBackground() ? Descriptors.NONE : fd, POLLIN};
            if (Libc.poll(waitedFor, 1, RECHECK_MILLIS) <= 0 || closed || inBackground()) {
                continue;
            }
            int count = scratch.read(fd, length);
            if (count > 0) {
                scratch.copyTo(bytes, offset, count);
                return count;
            }
            if (count == 0) {
                return -1;
            }
            if (!Scratch.isRetry(count) && !inBackground()) {
                throw new SystemError("read", -count);
            }
        }
        return -1;
    }

    private boolean inBackground() {
        int foreground = Libc.tcgetpgrp(fd);
        return foreground > 0 && foreground != Libc.getpgrp();
    }

    @Override
    public void close() {
        closed = true;
    }
}
