/* old-kernel [--no-unshare] CMD...: runs CMD with every system call newer than Linux 4.18 failing, as it does there.
 * The option also forbids unshare, as Docker's default filter does. For x86-64. */
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

int main(int argc, char **argv) {
    int no_unshare = argc > 1 && strcmp(argv[1], "--no-unshare") == 0;
    char **command = argv + 1 + no_unshare;
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JGT | BPF_K, SYS_rseq /* the last call that 4.18 added */, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_unshare, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, no_unshare ? SECCOMP_RET_ERRNO | EPERM : SECCOMP_RET_ALLOW),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog program = {sizeof rules / sizeof *rules, rules};

    if (prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0 && *command) execvp(*command, command);
    perror("old-kernel");
    return 125;
}
