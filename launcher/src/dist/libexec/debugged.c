/* What bin/orrery does when a parallel debugger has started it. MpirStarter.java is the other end. */
#define _GNU_SOURCE
#include <poll.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include "mpir.h"

/* Traces the rank up to its exec, and leaves it stopped there. It writes a byte once it is attached. */
static _Noreturn void stop_at_exec(pid_t rank, int attached) {
    int status;
    if (ptrace(PTRACE_SEIZE, rank, 0, PTRACE_O_TRACEEXEC) < 0 || write(attached, "", 1) != 1) _exit(1);
    while (waitpid(rank, &status, __WALL) == rank && WIFSTOPPED(status)) {
        int event = status >> 16;
        if (event == PTRACE_EVENT_EXEC) {
            kill(rank, SIGSTOP);
            ptrace(PTRACE_DETACH, rank, 0, 0);
            break;
        }
        ptrace(PTRACE_CONT, rank, 0, (long) (event ? 0 : WSTOPSIG(status)));
    }
    _exit(0);
}

/* Becomes the rank's program, stopped before its first instruction until SIGCONT. */
_Noreturn void hold_for_debugger(char **command) {
    pid_t rank = getpid();
    int attached[2], traced = 0;
    /* Yama would let only an ancestor attach, which neither our tracer nor the debugger is. */
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
    if (pipe(attached) == 0) {
        pid_t child = fork();
        /* A grandchild, so that the program finds no child that it has not made. */
        if (child == 0 && fork() == 0) stop_at_exec(rank, attached[1]);
        if (child == 0) _exit(0);
        close(attached[1]);
        waitpid(child, NULL, 0);
        traced = read(attached[0], &(char){0}, 1) == 1;
        close(attached[0]);
    }
    if (!traced) raise(SIGSTOP);
    execvp(command[0], command);
    fprintf(stderr, "orrery: error: cannot start %s\n  cause: %m\n", command[0]);
    exit(127);
}

static _Noreturn void give_up(void) {
    fprintf(stderr, "orrery: error: cannot start the job for the debugger\n  cause: %m\n");
    exit(1);
}

/* Returns NULL at the end. */
static char *read_field(FILE *from) {
    char *field = NULL;
    return getdelim(&field, &(size_t){0}, '\0', from) > 0 ? field : NULL;
}

static int read_number(FILE *from) {
    char *field = read_field(from);
    int number = field ? atoi(field) : 0;
    free(field);
    return number;
}

/* Names the debugger's daemon, and reads the ranks. The JVM lets them run when we hang up. */
static void show_table(int jvm) {
    send(jvm, MPIR_executable_path, sizeof MPIR_executable_path, MSG_NOSIGNAL);
    send(jvm, MPIR_server_arguments, sizeof MPIR_server_arguments, MSG_NOSIGNAL);
    FILE *from = fdopen(jvm, "r");
    if (!from) give_up();
    int size = read_number(from);
    MPIR_proctable = calloc(size + 1, sizeof *MPIR_proctable);
    if (!MPIR_proctable) give_up();
    for (int rank = 0; rank < size; rank++) {
        MPIR_proctable[rank].host_name = read_field(from);
        MPIR_proctable[rank].executable_name = read_field(from);
        MPIR_proctable[rank].pid = read_number(from);
    }
    if (!feof(from)) {
        MPIR_proctable_size = size;
        MPIR_debug_state = MPIR_DEBUG_SPAWNED;
        MPIR_Breakpoint();
    }
    fclose(from);
}

static int listen_for_jvm(void) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    size_t length = 1 + snprintf(address.sun_path + 1, sizeof address.sun_path - 1, "orrery-mpir-%u-%d", getuid(), getpid());
    int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (bind(listener, (struct sockaddr *) &address, offsetof(struct sockaddr_un, sun_path) + length) < 0 || listen(listener, 8) < 0) {
        give_up();
    }
    return listener;
}

/* Passes signals on to the JVM, and exits as it does. */
static _Noreturn void stand_in_for(pid_t jvm, int listener, int signals) {
    for (int status;;) {
        struct pollfd ready[] = {{listener, POLLIN, 0}, {signals, POLLIN, 0}};
        struct signalfd_siginfo signal;
        struct ucred peer;
        poll(ready, 2, -1);
        if (ready[0].revents) {
            int caller = accept(listener, NULL, NULL);
            if (getsockopt(caller, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) == 0 && peer.pid == jvm) show_table(caller);
            else close(caller);
        }
        /* One from the terminal has reached the JVM already. */
        if (ready[1].revents && read(signals, &signal, sizeof signal) > 0 && signal.ssi_signo != SIGCHLD && signal.ssi_code != SI_KERNEL) {
            kill(jvm, signal.ssi_signo);
        }
        if (waitpid(jvm, &status, WNOHANG) == jvm) exit(WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
    }
}

/* This process must stay, since the debugger has read its symbols. So only a child returns, with the JVM's arguments. */
char **fork_under_debugger(int argc, char **argv) {
    char **words = calloc(argc + 4, sizeof *words);
    if (!words) give_up();
    memcpy(words, (char *[]){argv[0], argv[1], "--mca", "orte_in_parallel_debugger", "1"}, 5 * sizeof *words);
    memcpy(words + 5, argv + 2, (argc - 2) * sizeof *words);

    sigset_t caught, before;
    sigemptyset(&caught);
    for (int *number = (int[]){SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM, SIGXCPU, 0}; *number; number++) {
        sigaddset(&caught, *number);
    }
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &caught, &before);
    int listener = listen_for_jvm(), signals = signalfd(-1, &caught, SFD_CLOEXEC);
    pid_t front = getpid(), jvm = signals < 0 ? -1 : fork();
    if (jvm < 0) give_up();
    if (jvm > 0) stand_in_for(jvm, listener, signals);
    /* A debugger ends a job by killing what it has started. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != front) exit(1);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return words;
}
