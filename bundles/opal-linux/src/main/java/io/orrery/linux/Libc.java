package io.orrery.linux;

import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Platform;
import io.orrery.base.RawText;
import java.util.Arrays;

/** glibc on 64-bit Linux, directly mapped. A pointer is a {@code long} where no array is copied. */
final class Libc {
    static final int O_RDWR = 2;
    static final int O_NOCTTY = 0x100;
    static final int O_NONBLOCK = 0x800;
    static final int O_CLOEXEC = 0x80000;

    static {
        if (!Platform.isLinux() || !Platform.is64Bit()) {
            throw new UnsatisfiedLinkError("Orrery needs 64-bit Linux");
        }
        Native.register(Libc.class, NativeLibrary.getInstance("libc.so.6"));
    }

    private Libc() {}

    /** Returns the result of a call that gives -1 on failure. */
    static int check(String call, int result) throws SystemError {
        if (result < 0) {
            throw new SystemError(call, Native.getLastError());
        }
        return result;
    }

    static byte[] cString(String text) {
        byte[] bytes = RawText.encode(text);
        return Arrays.copyOf(bytes, bytes.length + 1);
    }

    static native long read(int fd, long buffer, long count);

    static native long write(int fd, long buffer, long count);

    static native int open(byte[] path, int flags, int mode);

    static native int close(int fd);

    static native int fcntl(int fd, int command, long argument);

    static native int ioctl(int fd, long request, byte[] argument);

    static native int pipe2(int[] fds, int flags);

    static native int poll(int[] descriptors, long count, int timeoutMillis);

    static native int eventfd(int initial, int flags);

    static native int eventfd_write(int fd, long value);

    static native int epoll_create1(int flags);

    static native int epoll_ctl(int epoll, int operation, int fd, long event);

    static native int epoll_wait(int epoll, long events, int count, int timeoutMillis);

    static native int socket(int domain, int type, int protocol);

    static native int socketpair(int domain, int type, int protocol, int[] fds);

    static native int setsockopt(int fd, int level, int name, int[] value, int length);

    static native int getsockopt(int fd, int level, int name, int[] value, int[] length);

    static native int getsockname(int fd, byte[] address, int[] length);

    static native int bind(int fd, byte[] address, int length);

    static native int listen(int fd, int backlog);

    static native int accept4(int fd, long address, long length, int flags);

    static native int connect(int fd, byte[] address, int length);

    static native long send(int fd, long buffer, long count, int flags);

    static native long sendmsg(int fd, long message, int flags);

    static native long recvmsg(int fd, long message, int flags);

    static native int statx(int directory, byte[] path, int flags, int mask, int[] status);

    static native int dup2(int fd, int target);

    static native int unshare(int flags);

    static native int execve(byte[] path, long argv, long envp);

    static native int isatty(int fd);

    static native int tcgetpgrp(int fd);

    static native int getpgrp();

    static native int getpid();

    static native int getpagesize();

    static native int getuid();

    static native int umask(int mask);

    static native int gethostname(byte[] name, long length);

    static native int getrlimit(int resource, long[] limits);

    static native int setrlimit(int resource, long[] limits);

    static native int sched_getaffinity(int thread, long size, long[] mask);

    static native int sched_setaffinity(int thread, long size, long[] mask);

    static native int pthread_sigmask(int how, long[] signals, long previous);

    static native int posix_spawn_file_actions_init(long actions);

    static native int posix_spawn_file_actions_destroy(long actions);

    static native int posix_spawn_file_actions_adddup2(long actions, int fd, int target);

    static native int posix_spawn_file_actions_addopen(long actions, int fd, byte[] path, int flags, int mode);

    static native int posix_spawn_file_actions_addchdir_np(long actions, byte[] path);

    static native int posix_spawn_file_actions_addclosefrom_np(long actions, int first);

    static native int posix_spawnattr_init(long attributes);

    static native int posix_spawnattr_setflags(long attributes, short flags);

    static native int posix_spawnattr_setsigdefault(long attributes, long[] signals);

    static native int posix_spawn(int[] pid, byte[] path, long actions, long attributes, long argv, long envp);

    static native long syscall(long number, long first, long second);

    static native int waitid(int type, int id, int[] info, int options);

    static native int kill(int pid, int signal);

    static native String strerror(int errno);

    static native void _exit(int status);
}
