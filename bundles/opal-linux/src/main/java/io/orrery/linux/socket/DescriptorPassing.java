package io.orrery.linux.socket;

import static io.orrery.linux.libc.Libc.GLIBC;

import com.sun.jna.Memory;
import com.sun.jna.Pointer;
import io.orrery.linux.SystemError;
import io.orrery.linux.libc.Libc;

/** Sends and receives bytes on a Unix socket, with descriptors attached. */
public final class DescriptorPassing {
    private static final int MAX_DESCRIPTORS = 4;
    private static final int SOL_SOCKET = 1;
    private static final int SCM_RIGHTS = 1;
    private static final int MSG_CMSG_CLOEXEC = 0x40000000;
    // One block holds a struct msghdr, a struct iovec, a struct cmsghdr with its descriptors, and the data.
    private static final int VECTOR = 56;
    private static final int CONTROL = 72;
    private static final int CONTROL_HEADER_BYTES = 16;
    private static final int DATA = CONTROL + CONTROL_HEADER_BYTES + MAX_DESCRIPTORS * Integer.BYTES;

    private DescriptorPassing() {}

    /** Sends one byte. */
    public static void send(int socket, byte value, int... descriptors) throws SystemError {
        int controlBytes = CONTROL_HEADER_BYTES + descriptors.length * Integer.BYTES;
        try (Memory message = message(controlBytes)) {
            message.setLong(CONTROL, controlBytes);
            message.write(CONTROL + Long.BYTES, new int[] {SOL_SOCKET, SCM_RIGHTS}, 0, 2);
            message.write(CONTROL + CONTROL_HEADER_BYTES, descriptors, 0, descriptors.length);
            message.setByte(DATA, value);
            Libc.check("sendmsg", (int) GLIBC.sendmsg(socket, Pointer.nativeValue(message), 0));
        }
    }

    /** Takes one byte from a socket that has one, and returns what came with it; nothing at the end of the stream. */
    public static int[] receive(int socket) {
        try (Memory message = message(DATA - CONTROL)) {
            boolean received = GLIBC.recvmsg(socket, Pointer.nativeValue(message), MSG_CMSG_CLOEXEC) > 0;
            int count = (int) (message.getLong(CONTROL) - CONTROL_HEADER_BYTES) / Integer.BYTES;
            return received && count > 0 ? message.getIntArray(CONTROL + CONTROL_HEADER_BYTES, count) : new int[0];
        }
    }

    private static Memory message(int controlBytes) {
        var message = new Memory(DATA + 1);
        long base = Pointer.nativeValue(message);
        message.clear();
        message.write(16, new long[] {base + VECTOR, 1, base + CONTROL, controlBytes, 0, base + DATA, 1}, 0, 7);
        return message;
    }
}
