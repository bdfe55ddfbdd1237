package io.orrery.linux.libc;

/** JNA's direct mapping, whose calls are the fastest. */
final class MappedGlibc implements Glibc {
    @Override
    public native long read(int fd, long buffer, long count);

    @Override
    public native long write(int fd, long buffer, long count);

    @Override
    public native long pwrite(int fd, byte[] buffer, long count, long offset);

    @Override
    public native long pread(int fd, byte[] buffer, long count, long offset);

    @Override
    public native long lseek(int fd, long offset, int whence);

    @Override
    public native int memfd_create(byte[] name, int flags);

    @Override
    public native int open(byte[] path, int flags, int mode);

    @Override
    public native int close(int fd);

    @Override
    public native int fcntl(int fd, int command, long argument);

    @Override
    public native int ioctl(int fd, long request, byte[] argument);

    @Override
    public native int pipe2(int[] fds, int flags);

    @Override
    public native int poll(int[] descriptors, long count, int timeoutMillis);

    @Override
    public native int eventfd(int initial, int flags);

    @Override
    public native int eventfd_write(int fd, long value);

    @Override
    public native int epoll_create1(int flags);

    @Override
    public native int epoll_ctl(int epoll, int operation, int fd, long event);

    @Override
    public native int epoll_wait(int epoll, long events, int count, int timeoutMillis);

    @Override
    public native int socket(int domain, int type, int protocol);

    @Override
    public native int socketpair(int domain, int type, int protocol, int[] fds);

    @Override
    public native int setsockopt(int fd, int level, int name, int[] value, int length);

    @Override
    public native int shutdown(int fd, int how);

    @Override
    public native int getsockopt(int fd, int level, int name, int[] value, int[] length);

    @Override
    public native int getsockname(int fd, byte[] address, int[] length);

    @Override
    public native int bind(int fd, byte[] address, int length);

    @Override
    public native int listen(int fd, int backlog);

    @Override
    public native int accept4(int fd, long address, long length, int flags);

    @Override
    public native int connect(int fd, byte[] address, int length);

    @Override
    public native long send(int fd, long buffer, long count, int flags);

    @Override
    public native long sendmsg(int fd, long message, int flags);

    @Override
    public native long recvmsg(int fd, long message, int flags);

    @Override
    public native int statx(int directory, byte[] path, int flags, int mask, int[] status);

    @Override
    public native int dup2(int fd, int target);

    @Override
    public native int unshare(int flags);

    @Override
    public native int chdir(byte[] path);

    @Override
    public native int execve(byte[] path, long argv, long envp);

    @Override
    public native int isatty(int fd);

    @Override
    public native int tcgetpgrp(int fd);

    @Override
    public native int getpgrp();

    @Override
    public native int getpgid(int pid);

    @Override
    public native int getpid();

    @Override
    public native int getpagesize();

    @Override
    public native int getuid();

    @Override
    public native int umask(int mask);

    @Override
    public native int gethostname(byte[] name, long length);

    @Override
    public native int getrlimit(int resource, long[] limits);

    @Override
    public native int setrlimit(int resource, long[] limits);

    @Override
    public native int sched_getaffinity(int thread, long size, long[] mask);

    @Override
    public native int sched_setaffinity(int thread, long size, long[] mask);

    @Override
    public native int sigprocmask(int how, long[] signals, long previous);

    @Override
    public native int posix_spawn_file_actions_init(long actions);

    @Override
    public native int posix_spawn_file_actions_destroy(long actions);

    @Override
    public native int posix_spawn_file_actions_adddup2(long actions, int fd, int target);

    @Override
    public native int posix_spawn_file_actions_addopen(long actions, int fd, byte[] path, int flags, int mode);

    @Override
    public native int posix_spawn_file_actions_addclose(long actions, int fd);

    @Override
    public native int posix_spawn_file_actions_addchdir_np(long actions, byte[] path);

    @Override
    public native int posix_spawn_file_actions_addclosefrom_np(long actions, int first);

    @Override
    public native int posix_spawnattr_init(long attributes);

    @Override
    public native int posix_spawnattr_setflags(long attributes, short flags);

    @Override
    public native int posix_spawnattr_setsigdefault(long attributes, long[] signals);

    @Override
    public native int posix_spawn(int[] pid, byte[] path, long actions, long attributes, long argv, long envp);

    @Override
    public native long syscall(long number, long first, long second);

    @Override
    public native long syscall(long number, long first, long[] second, long third);

    @Override
    public native long syscall(long number, int[] first, long[] second, long third, long fourth, long fifth);

    @Override
    public native int waitid(int type, int id, int[] info, int options);

    @Override
    public native int kill(int pid, int signal);

    @Override
    public native int raise(int signal);

    @Override
    public native long signal(int signal, long handler);

    @Override
    public native long mmap(long address, long length, int protection, int flags, int fd, long offset);

    @Override
    public native int mprotect(long address, long length, int protection);

    @Override
    public native String strerror(int errno);

    @Override
    public native void _exit(int status);
}
