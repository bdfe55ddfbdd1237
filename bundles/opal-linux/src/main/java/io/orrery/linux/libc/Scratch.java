package io.orrery.linux.libc;

import static io.orrery.linux.libc.Libc.GLIBC;

import com.sun.jna.Native;
import com.sun.jna.Pointer;
import io.orrery.linux.SystemError;

/** Native memory through which one thread reads and writes. JNA would copy a whole array in and out on each call. */
public final class Scratch implements AutoCloseable {
    public static final int SIZE = 64 * 1024;
    private static final int MSG_DONTWAIT = 0x40;

    private final long address = allocate(SIZE);
    private final Pointer memory = new Pointer(address);

    private Scratch() {}

    public static Scratch borrow() {
        return new Scratch();
    }

    /** JNA's Memory would involve the collector, which costs more than a system call. */
    public static long allocate(int size) {
        long block = Native.malloc(size);
        if (block == 0) {
            throw new OutOfMemoryError("no native memory is left");
        }
        return block;
    }

    /** Returns the number of bytes read, or minus the error number. */
    public int read(int fd, int max) {
        return outcome(GLIBC.read(fd, address, Math.min(max, SIZE)));
    }

    public void copyTo(byte[] bytes, int offset, int length) {
        memory.read(0, bytes, offset, length);
    }

    /** Returns the number of bytes written, or minus the error number. */
    public int write(int fd, byte[] bytes, int offset, int length) {
        return outcome(GLIBC.write(fd, address, fill(bytes, offset, length)));
    }

    /** As {@link #write}, to a socket, and without waiting. */
    public int send(int fd, byte[] bytes, int offset, int length) {
        return outcome(GLIBC.send(fd, address, fill(bytes, offset, length), MSG_DONTWAIT));
    }

    private int fill(byte[] bytes, int offset, int length) {
        int count = Math.min(length, SIZE);
        memory.write(0, bytes, offset, count);
        return count;
    }

    public static boolean isRetry(int outcome) {
        return outcome == -SystemError.EAGAIN || outcome == -SystemError.EINTR;
    }

    static int outcome(long result) {
        return result < 0 ? -Native.getLastError() : (int) result;
    }

    @Override
    public void close() {
        Native.free(address);
    }
}
