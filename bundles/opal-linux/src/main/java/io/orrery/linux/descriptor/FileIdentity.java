package io.orrery.linux.descriptor;

import static io.orrery.linux.libc.Libc.GLIBC;

import java.util.Arrays;

/** What kind of file a descriptor leads to, and which one. */
public final class FileIdentity {
    private static final int AT_EMPTY_PATH = 0x1000;
    private static final int TYPE_AND_INODE = 0x101;
    private static final int TYPE_BITS = 0xf000;

    /** A struct statx. */
    private final int[] status = new int[64];

    private FileIdentity() {}

    public static FileIdentity of(int fd) {
        var identity = new FileIdentity();
        GLIBC.statx(fd, new byte[1], AT_EMPTY_PATH, TYPE_AND_INODE, identity.status);
        return identity;
    }

    boolean isPipe() {
        return (status[7] & TYPE_BITS) == 0x1000;
    }

    boolean isRegularFile() {
        return (status[7] & TYPE_BITS) == 0x8000;
    }

    boolean isSocket() {
        return (status[7] & TYPE_BITS) == 0xc000;
    }

    boolean isNullDevice() {
        return (status[7] & TYPE_BITS) == 0x2000 && status[32] == 1 && status[33] == 3;
    }

    /** Compares the inodes and their devices. */
    public boolean isSameAs(FileIdentity other) {
        return Arrays.equals(status, 8, 10, other.status, 8, 10) && Arrays.equals(status, 34, 36, other.status, 34, 36);
    }
}
