package io.orrery.linux;

import static io.orrery.linux.Libc.GLIBC;

import com.sun.jna.Native;
import com.sun.jna.Pointer;

/** Native memory through which one thread reads and writes. JNA would copy a whole array in and out on each call. */
final class Scratch implements AutoCloseable {
    static final int SIZE = 64 * 1024;
    private static final int MSG_DONTWAIT = 0x40;

    private final long address = Native.malloc(SIZE);
    private final Pointer memory = new Pointer(address);

    private Scratch() {}

    /** It comes from malloc, and not from the collector, which would free it late. */
    static Scratch borrow() {
        return new Scratch();
    }

    /** Returns the number of bytes read, or minus the error number. */
    int read(int fd, int max) {
        return outcome(GLIBC.read(fd, address, Math.min(max, SIZE)));
    }

    void copyTo(byte[] bytes, int offset, int length) {
        memory.read(0, bytes, offset, length);
    }

    /** Returns the number of bytes written, or minus the error number. */
    int write(int fd, byte[] bytes, int offset, int length) {
        return outcome(GLIBC.write(fd, address, fill(bytes, offset, length)));
    }

    /** As {@link #write}, to a socket, and without waiting. */
    int send(int fd, byte[] bytes, int offset, int length) {
        return outcome(GLIBC.send(fd, address, fill(bytes, offset, length), MSG_DONTWAIT));
    }

    private int fill(byte[] bytes, int offset, int length) {
        int count = Math.min(length, SIZE);
        memory.write(0, bytes, offset, count);
        return count;
    }

    static boolean isRetry(int outcome) {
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
