package io.orrery.linux.libc;

/**
 * The functions of glibc on 64-bit Linux. A pointer is a {@code long} where no array is copied. All must be in glibc
 * 2.28's libc.so.6, except those that {@link Libc} has a flag for.
 */
public interface Glibc {
    long read(int fd, long buffer, long count);

    long write(int fd, long buffer, long count);

    long pwrite(int fd, byte[] buffer, long count, long offset);

    long pread(int fd, byte[] buffer, long count, long offset);

    long lseek(int fd, long offset, int whence);

    int memfd_create(byte[] name, int flags);

    int open(byte[] path, int flags, int mode);

    int close(int fd);

    int fcntl(int fd, int command, long argument);

    int ioctl(int fd, long request, byte[] argument);

    int pipe2(int[] fds, int flags);

    int poll(int[] descriptors, long count, int timeoutMillis);

    int eventfd(int initial, int flags);

    int eventfd_write(int fd, long value);

    int epoll_create1(int flags);

    int epoll_ctl(int epoll, int operation, int fd, long event);

    int epoll_wait(int epoll, long events, int count, int timeoutMillis);

    int socket(int domain, int type, int protocol);

    int socketpair(int domain, int type, int protocol, int[] fds);

    int setsockopt(int fd, int level, int name, int[] value, int length);

    int shutdown(int fd, int how);

    int getsockopt(int fd, int level, int name, int[] value, int[] length);

    int getsockname(int fd, byte[] address, int[] length);

    int bind(int fd, byte[] address, int length);

    int listen(int fd, int backlog);

    int accept4(int fd, long address, long length, int flags);

    int connect(int fd, byte[] address, int length);

    long send(int fd, long buffer, long count, int flags);

    long sendmsg(int fd, long message, int flags);

    long recvmsg(int fd, long message, int flags);

    int statx(int directory, byte[] path, int flags, int mask, int[] status);

    int dup2(int fd, int target);

    int unshare(int flags);

    int chdir(byte[] path);

    int execve(byte[] path, long argv, long envp);

    int isatty(int fd);

    int tcgetpgrp(int fd);

    int getpgrp();

    int getpgid(int pid);

    int getpid();

    int getpagesize();

    int getuid();

    int umask(int mask);

    int gethostname(byte[] name, long length);

    int getrlimit(int resource, long[] limits);

    int setrlimit(int resource, long[] limits);

    int sched_getaffinity(int thread, long size, long[] mask);

    int sched_setaffinity(int thread, long size, long[] mask);

    int sigprocmask(int how, long[] signals, long previous);

    int posix_spawn_file_actions_init(long actions);

    int posix_spawn_file_actions_destroy(long actions);

    int posix_spawn_file_actions_adddup2(long actions, int fd, int target);

    int posix_spawn_file_actions_addopen(long actions, int fd, byte[] path, int flags, int mode);

    int posix_spawn_file_actions_addclose(long actions, int fd);

    int posix_spawn_file_actions_addchdir_np(long actions, byte[] path);

    int posix_spawn_file_actions_addclosefrom_np(long actions, int first);

    int posix_spawnattr_init(long attributes);

    int posix_spawnattr_setflags(long attributes, short flags);

    int posix_spawnattr_setsigdefault(long attributes, long[] signals);

    int posix_spawn(int[] pid, byte[] path, long actions, long attributes, long argv, long envp);

    long syscall(long number, long first, long second);

    long syscall(long number, long first, long[] second, long third);

    long syscall(long number, int[] first, long[] second, long third, long fourth, long fifth);

    int waitid(int type, int id, int[] info, int options);

    int kill(int pid, int signal);

    int raise(int signal);

    long signal(int signal, long handler);

    long mmap(long address, long length, int protection, int flags, int fd, long offset);

    int mprotect(long address, long length, int protection);

    String strerror(int errno);

    void _exit(int status);
}
