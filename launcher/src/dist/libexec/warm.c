/*
 * Finds an idle run-time that was kept warm, or starts one. WarmServer.java is the other end.
 *
 * A run-time runs one job at a time, and listens only while it is idle, on the first free one of some numbered names.
 * It tells one caller that it is its turn, and hangs up on the others, as it does when it leaves. Until a caller has
 * heard that, it has sent nothing, so it can always move on.
 */
#define _GNU_SOURCE
#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include "warm.h"

/* The first is as in WarmListener.java. One that takes longer than the second is stopped, or starved. */
enum { NAMES = 16, ANSWER_MS = 2000, NO_LIMIT = -1 };

/* Returns the socket if it is our turn there, and closes it otherwise. */
static int await_turn(int server, int patience_ms) {
    char reply[2];
    if (poll(&(struct pollfd){server, POLLIN, 0}, 1, patience_ms) == 1 && recv(server, reply, 2, MSG_WAITALL) == 2 && reply[0] == 'T') {
        return server;
    }
    close(server);
    return -1;
}

static int call(const char *prefix, int number) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    size_t length = 1 + snprintf(address.sun_path + 1, sizeof address.sun_path - 1, "%s%d", prefix, number);
    struct ucred peer;
    /* Anyone can take such a name, and fill its backlog to make us wait. */
    int server = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (connect(server, (struct sockaddr *) &address, offsetof(struct sockaddr_un, sun_path) + length) == 0
        && getsockopt(server, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) == 0
        && peer.uid == getuid()
        && fcntl(server, F_SETFL, 0) == 0) {
        return await_turn(server, ANSWER_MS);
    }
    close(server);
    return -1;
}

/* Leaves this process nothing of its caller's that another program could wait for: no descriptor, directory or session. */
static int let_go_of_caller(int first_client) {
    int nothing = open("/dev/null", O_RDWR);
    DIR *descriptors = opendir("/proc/self/fd");
    if (!descriptors || dup2(first_client, 0) < 0 || dup2(nothing, 1) < 0 || dup2(nothing, 2) < 0) return 0;
    for (struct dirent *entry; (entry = readdir(descriptors));) {
        if (atoi(entry->d_name) > 2) fcntl(atoi(entry->d_name), F_SETFD, FD_CLOEXEC);
    }
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    for (int number = 1; number < NSIG; number++) signal(number, SIG_DFL);
    return setsid() > 0 && chdir("/") == 0 && setenv("PWD", "/", 1) == 0;
}

/* If it fails to start, the cold run that follows fails in the same way, and says why. */
static int start(const char *home, char *prefix) {
    char script[PATH_MAX + sizeof "/libexec/orrery"];
    int ends[2];
    snprintf(script, sizeof script, "%s/libexec/orrery", home);
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0) return -1;
    pid_t child = fork();
    if (child == 0) {
        /* A grandchild, since some callers end all that descends from a command. */
        if (fork() == 0 && let_go_of_caller(ends[1])) execv(script, (char *[]){script, "stay-warm", prefix, NULL});
        _exit(0);
    }
    close(ends[1]);
    if (child > 0) waitpid(child, NULL, 0);
    return await_turn(ends[0], NO_LIMIT);
}

static int is_wanted(void) {
    /* The run-time says what is wrong with a value, as a cold run does. */
    const char *seconds = getenv("ORRERY_KEEP_WARM");
    if (!seconds || !strpbrk(seconds, "123456789")) return 0;
    /* Nothing that a rank or a container's first process starts may outlive it, and a JVM's own log needs its streams. */
    return !getenv("ORRERY_JOB_NAME") && getpid() != 1 && !getenv("ORRERY_DEBUG");
}

int reach_warm_run_time(const char *home) {
    unsigned long long identity = is_wanted() ? identity_of_run_time(home) : 0;
    if (!identity) return -1;
    char prefix[64];
    snprintf(prefix, sizeof prefix, "orrery-warm-%u-%016llx-", getuid(), identity);
    for (int number = 0; number < NAMES; number++) {
        int server = call(prefix, number);
        if (server >= 0) return server;
    }
    return start(home, prefix);
}
