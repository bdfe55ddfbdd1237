package io.orrery.linux;

import com.sun.jna.Memory;
import com.sun.jna.Native;
import com.sun.jna.Pointer;

/** Native memory through which one thread reads and writes. JNA would copy a whole array in and out on each call. */
final class Scratch {
    static final int SIZE = 64 * 1024;

    private final Memory memory = new Memory(SIZE);
    private final long address = Pointer.nativeValue(memory);

    /** Returns the number of bytes read, or minus the error number. */
    int read(int fd, int max) {
        return outcome(Libc.read(fd, address, Math.min(max, SIZE)));
    }

    void copyTo(byte[] bytes, int offset, int length) {
        memory.read(0, bytes, offset, length);
    }

    /** Returns the number of bytes written, or minus the error number. */
    int write(int fd, byte[] bytes, int offset, int length) {
        int count = Math.min(length, SIZE);
        memory.write(0, bytes, offset, count);
        return outcome(Libc.write(fd, address, count));
    }

    static boolean isRetry(int outcome) {
        return outcome == -SystemError.EAGAIN || outcome == -SystemError.EINTR;
    }

    private static int outcome(long result) {
        return result < 0 ? -Native.getLastError() : (int) result;
    }
}
