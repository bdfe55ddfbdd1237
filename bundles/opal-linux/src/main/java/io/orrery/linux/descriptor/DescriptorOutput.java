package io.orrery.linux.descriptor;

import io.orrery.linux.SystemError;
import io.orrery.linux.libc.Libc;
import io.orrery.linux.libc.Scratch;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.ClosedChannelException;

/**
 * Writes to a descriptor that came from another process. Once the reader has gone, or another thread has closed this,
 * it
 * throws {@link ClosedChannelException}. Safe from any thread.
 */
public final class DescriptorOutput extends OutputStream {
    private final SharedDescriptor target;

    /** The descriptor stays open. */
    public DescriptorOutput(int fd) {
        this(new SharedDescriptor(fd, true, false));
    }

    private DescriptorOutput(SharedDescriptor target) {
        this.target = target;
    }

    /** Returns a stream that closes the descriptor. */
    public static DescriptorOutput owning(int fd) {
        return new DescriptorOutput(new SharedDescriptor(fd, true, true));
    }

    @Override
    public void write(int value) throws IOException {
        write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public synchronized void write(byte[] bytes, int offset, int length) throws IOException {
        if (length == 0) {
            return;
        }
        if (!target.enter()) {
            throw new ClosedChannelException();
        }
        try (Scratch scratch = Scratch.borrow()) {
            for (int done = 0; done < length; ) {
                int count = target.identity().isSocket()
                        ? scratch.send(target.fd, bytes, offset + done, length - done)
                        : scratch.write(target.handle(), bytes, offset + done, length - done);
                if (count >= 0) {
                    done += count;
                } else if (count == -SystemError.EPIPE || count == -SystemError.ECONNRESET || target.isClosed()) {
                    throw new ClosedChannelException();
                } else if (Scratch.isRetry(count)) {
                    target.await(false);
                } else {
                    throw Libc.error("write", -count);
                }
            }
        } finally {
            target.leave();
        }
    }

    @Override
    public void close() {
        target.close();
    }
}
