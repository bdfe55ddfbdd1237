package io.orrery.linux;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.ClosedChannelException;

/**
 * Writes to an inherited descriptor, whether or not its owner has made it non-blocking. Once the reader has gone,
 * it throws {@link ClosedChannelException}. Safe from any thread.
 */
public final class DescriptorOutput extends OutputStream {
    private static final int POLLOUT = 4;

    private final int fd;
    private final Scratch scratch = new Scratch();

    public DescriptorOutput(int fd) {
        this.fd = fd;
    }

    @Override
    public void write(int value) throws IOException {
        write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public synchronized void write(byte[] bytes, int offset, int length) throws IOException {
        for (int done = 0; done < length; ) {
            int count = scratch.write(fd, bytes, offset + done, length - done);
            if (count >= 0) {
                done += count;
            } else if (Scratch.isRetry(count)) {
                Libc.poll(new int[] {fd, POLLOUT}, 1, -1);
            } else if (count == -SystemError.EPIPE || count == -SystemError.ECONNRESET) {
                throw new ClosedChannelException();
            } else {
                throw new SystemError("write", -count);
            }
        }
    }
}
