/*
 * bin/orrery and the commands in compat/, where there is a compiler. It hands the commands of a resident DVM to that DVM,
 * and a job to a run-time that is kept warm, with this process's streams and surroundings. It passes all else to
 * libexec/orrery. ClientRequest.java and Reply.java describe the exchange.
 */
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "dvm-commands.h"
#include "mpir.h"
#include "warm.h"

enum { RESOURCES = 16, ANSWER_SECONDS = 30, RETRY_MS = 10, BACKGROUND_CHECK_MS = 200, INPUT_IS_TERMINAL = 4 };
enum { MAX_SOCKET_NAME = 106, OWN_LIMITS = -1 };
/* What a request can come to, besides an exit status. */
enum { HUNG_UP = -1, NOT_TAKEN = -2 };

/* The installation's directory, and the name of this program's file in it. */
static char home[PATH_MAX];
static const char *own_name = "";

/* Whether the server is a run-time that is kept warm, and not a resident DVM. */
static int is_warm;
static const char *dvm = "default";
/* Empty, or "@" and the allocation that the DVM belongs to. It has room for an id and an index. */
static char allocation[3 * MAX_SOCKET_NAME];
static int server = -1;
static sigset_t caught;
static int signals = -1;
/* Whether SIGTSTP has come, and no SIGCONT since. */
static int stopping;

/* Job control does not apply to the DVM, so it gets pipes in the place of terminals. These are our ends. */
static int relays[3] = {-1, -1, -1};

/* What the DVM gets. It is kept until the DVM accepts it, because one that is full asks for it again later. */
static int streams[3];
static char *request_bytes;
static size_t request_size;

static _Noreturn void fail(const char *what, const char *remedy) {
    if (is_warm) fprintf(stderr, "orrery: error: the run-time that was kept warm %s\n  try:   run the job again\n", what);
    else fprintf(stderr, "orrery: error: the DVM '%s' %s\n  try:   %s\n", dvm, what, remedy);
    exit(1);
}

static _Noreturn void fail_unanswered(int timed_out) {
    fail(timed_out ? "does not answer" : "has ended", "see orrery dvm status; orrery dvm start starts another");
}

static void find_home(void) {
    if (readlink("/proc/self/exe", home, sizeof home - 1) > 0) {
        char *file = strrchr(home, '/');
        *file = '\0';
        own_name = file + 1;
        *(strrchr(home, '/') ?: home) = '\0';
    }
}

static _Noreturn void run_script(char **argv) {
    char path[PATH_MAX + sizeof "/libexec/orrery"];
    snprintf(path, sizeof path, "%s/libexec/orrery", home);
    execv(path, argv);
    fprintf(stderr, "orrery: error: cannot start %s\n  cause: %m\n  try:   keep bin/ beside libexec/, and link to it\n", path);
    exit(1);
}

static int is_for_dvm(int argc, char **argv) {
    for (size_t i = 0; argc > 1 && i < sizeof dvm_commands / sizeof *dvm_commands; i++) {
        const char *first = dvm_commands[i][0], *second = dvm_commands[i][1];
        if (strcmp(argv[1], first) == 0 && (!second || (argc > 2 && strcmp(argv[2], second) == 0))) return 1;
    }
    return 0;
}

/* Returns whether our own user's DVM has this socket. A patience of 0 is no limit. If nobody has it, errno is ECONNREFUSED. */
static int connect_to(const char *kind, int patience_seconds) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    size_t length = 1 + snprintf(address.sun_path + 1, sizeof address.sun_path - 1, "orrery-%s-%u-%s%s", kind, getuid(), dvm, allocation);
    struct timeval patience = {.tv_sec = patience_seconds};
    struct ucred peer;
    if (server >= 0) close(server);
    server = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    errno = 0;
    return length < sizeof address.sun_path
        && setsockopt(server, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience) == 0
        && connect(server, (struct sockaddr *) &address, offsetof(struct sockaddr_un, sun_path) + length) == 0
        && getsockopt(server, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) == 0
        && peer.uid == getuid();
}

/* Returns NULL for a variable that is empty, too. */
static const char *variable(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

/* Appends a prefix, and an id without its server and brackets. */
static void append_id(const char *prefix, const char *id) {
    char *end = stpcpy(allocation + strlen(allocation), prefix);
    for (const char *limit = end + MAX_SOCKET_NAME; *id && *id != '.' && end < limit; id++) {
        if (isalnum((unsigned char) *id)) *end++ = *id;
        else if (strchr("[-_", *id)) *end++ = '_';
    }
    *end = '\0';
}

/* As BatchJobs.java. */
static void name_own_allocation(void) {
    const char *id, *index = NULL;
    if ((id = variable("SLURM_JOB_ID") ?: variable("SLURM_JOBID"))) {
        append_id("@slurm-", id);
    } else if ((id = variable("PBS_JOBID"))) {
        append_id("@pbs-", id);
    } else if ((id = variable("LSB_JOBID"))) {
        append_id("@lsf-", id);
        index = variable("LSB_JOBINDEX");
    } else if ((id = variable("JOB_ID")) && (variable("SGE_ROOT") || variable("PE_HOSTFILE"))) {
        append_id("@sge-", id);
        index = variable("SGE_TASK_ID");
    }
    if (index && *index >= '1' && *index <= '9') append_id("_", index);
}

/* Returns whether exactly one allocation has a DVM of our name, and names it. */
static int name_only_allocation(void) {
    char line[512], prefix[MAX_SOCKET_NAME + 3], path[sizeof prefix];
    size_t length = snprintf(prefix, sizeof prefix, "@orrery-dvm-%u-%s@", getuid(), dvm);
    FILE *sockets = length < sizeof prefix ? fopen("/proc/net/unix", "re") : NULL;
    int count = 0;
    while (sockets && fgets(line, sizeof line, sockets)) {
        /* Those are a listener's flags. */
        if (sscanf(line, "%*s %*s %*s 00010000 %*s %*s %*s %108s", path) == 1 && strncmp(path, prefix, length) == 0) {
            strcpy(allocation, path + length - 1);
            count++;
        }
    }
    if (sockets) fclose(sockets);
    return count == 1;
}

/* Connects, by the rules of DvmFinder.java. */
static int find_dvm(void) {
    dvm = variable("ORRERY_DVM") ?: dvm;
    if (strchr(dvm, '@')) return connect_to("dvm", ANSWER_SECONDS);
    name_own_allocation();
    if (connect_to("dvm", ANSWER_SECONDS)) return 1;
    if (errno != ECONNREFUSED) return 0;
    if (*allocation) *allocation = '\0';
    else if (!name_only_allocation()) return 0;
    return connect_to("dvm", ANSWER_SECONDS);
}

static int is_same_file(int one, int other) {
    struct stat a, b;
    return fstat(one, &a) == 0 && fstat(other, &b) == 0 && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

/* Fills in what the DVM gets as each stream, and returns which are terminals. */
static int replace_terminals(void) {
    int terminals = 0;
    for (int fd = 0; fd < 3; fd++) {
        int ends[2];
        streams[fd] = fd;
        if (!isatty(fd)) continue;
        terminals |= fd == 0 ? INPUT_IS_TERMINAL : fd;
        if (fd == 2 && is_same_file(1, 2)) {
            streams[2] = streams[1];
        } else if (pipe2(ends, O_CLOEXEC) == 0) {
            streams[fd] = ends[fd != 0];
            relays[fd] = ends[fd == 0];
        }
    }
    return terminals;
}

static void build_request(int argc, char **argv, const char *directory, int terminals) {
    FILE *request = open_memstream(&request_bytes, &request_size);
    struct winsize window = {0};
    int window_word;
    if (terminals & 1) ioctl(1, TIOCGWINSZ, &window);
    memcpy(&window_word, &window, sizeof window_word);
    /* A warm run-time has our umask and limits already, and leaves other nodes theirs, as a cold one does. */
    fprintf(request, "%5sorrery1%c%d%c%d%c%d%c", "", 0, is_warm ? OWN_LIMITS : (int) umask(0), 0, terminals, 0, window_word, 0);
    for (int resource = 0; resource < RESOURCES; resource++) {
        struct rlimit limit;
        getrlimit(resource, &limit);
        fprintf(request, "%lld%c", (long long) limit.rlim_cur, 0);
    }
    fprintf(request, "%s%c%d%c", directory, 0, argc - 1, 0);
    for (char **word = argv + 1; *word; word++) fwrite(*word, 1, strlen(*word) + 1, request);
    for (char **entry = environ; *entry; entry++) fwrite(*entry, 1, strlen(*entry) + 1, request);
    fclose(request);
    memcpy(request_bytes + 1, &(uint32_t){htonl(request_size - 5)}, 4);
}

/* If the DVM has hung up, its reply or the lack of one says why. */
static void send_request(void) {
    union { struct cmsghdr header; char space[CMSG_SPACE(sizeof streams)]; } control = {
        .header = {.cmsg_len = CMSG_LEN(sizeof streams), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS}};
    memcpy(CMSG_DATA(&control.header), streams, sizeof streams);
    struct iovec rest = {request_bytes, request_size};
    struct msghdr message = {.msg_iov = &rest, .msg_iovlen = 1, .msg_control = &control, .msg_controllen = sizeof control};
    for (int waited_ms = 0; rest.iov_len > 0;) {
        ssize_t sent = sendmsg(server, &message, 0);
        if (sent >= 0) {
            rest = (struct iovec){(char *) rest.iov_base + sent, rest.iov_len - sent};
            message.msg_controllen = 0;
        } else if (errno == ETOOMANYREFS && waited_ms < 1000 * ANSWER_SECONDS) {
            /* Linux limits how many of a user's descriptors are on their way, and a burst of clients reaches that. */
            poll(NULL, 0, RETRY_MS);
            waited_ms += RETRY_MS;
        } else if (errno == EAGAIN || errno == ETOOMANYREFS) {
            fail_unanswered(1);
        } else {
            return;
        }
    }
}

/* A relay ends when the DVM closes its end of the pipe, which must then be the last. */
static void close_lent_pipes(void) {
    for (int fd = 0; fd < 3; fd++) {
        if (relays[fd] >= 0) close(streams[fd]);
    }
}

/* A signal that is ignored, as under nohup, stays so. The list ends in 0. */
static void catch_signals(const int *numbers) {
    for (struct sigaction action; *numbers; numbers++) {
        if (sigaction(*numbers, NULL, &action) == 0 && action.sa_handler != SIG_IGN) sigaddset(&caught, *numbers);
    }
    sigprocmask(SIG_BLOCK, &caught, NULL);
    signals = signalfd(signals, &caught, SFD_CLOEXEC);
}

static void forward_signal(void) {
    struct signalfd_siginfo signal;
    if (read(signals, &signal, sizeof signal) <= 0) return;
    if (signal.ssi_signo == SIGTSTP || signal.ssi_signo == SIGCONT) stopping = signal.ssi_signo == SIGTSTP;
    send(server, &(char){signal.ssi_signo}, 1, 0);
}

/* Where no shell could continue us, as under ssh -t, the kernel drops SIGTSTP, and Ctrl-C still works. */
static void suspend(void) {
    if (!stopping) return;
    int terminal = open("/dev/tty", O_RDONLY | O_NONBLOCK);
    close(terminal);
    sigset_t stop;
    sigemptyset(&stop);
    sigaddset(&stop, SIGTSTP);
    sigprocmask(SIG_UNBLOCK, &stop, NULL);
    raise(terminal >= 0 ? SIGTSTP : SIGSTOP);
    sigprocmask(SIG_BLOCK, &stop, NULL);
}

static int is_in_background(void) {
    pid_t foreground = tcgetpgrp(0);
    return foreground > 0 && foreground != getpgrp();
}

/* Moves one piece, which a pipe that can be written to at all has room for. */
static void relay(int fd) {
    char piece[PIPE_BUF];
    int from = fd == 0 ? 0 : relays[fd], to = fd == 0 ? relays[0] : fd;
    ssize_t count = read(from, piece, sizeof piece), done = 0;
    if (count < 0 && (errno == EAGAIN || is_in_background())) return;
    while (done < count) {
        ssize_t written = write(to, piece + done, count - done);
        if (written < 0 && errno != EAGAIN) break;
        if (written < 0) poll(&(struct pollfd){to, POLLOUT, 0}, 1, -1);
        else done += written;
    }
    if (count <= 0 || done < count) {
        close(relays[fd]);
        relays[fd] = -1;
    }
}

/* Returns what to wait for before typed input can move. */
static struct pollfd await_input(int wanted) {
    struct pollfd room = {wanted && !is_in_background() ? relays[0] : -1, POLLOUT, 0};
    return room.fd < 0 || poll(&room, 1, 0) == 0 ? room : (struct pollfd){0, POLLIN, 0};
}

static int obey(void) {
    int status = is_warm ? NOT_TAKEN : HUNG_UP, answered = 0, wants_input = 0;
    for (;;) {
        struct pollfd ready[] = {await_input(wants_input), {relays[1], POLLIN, 0}, {relays[2], POLLIN, 0},
                                 {signals, POLLIN, 0}, {server, POLLIN, 0}};
        if (poll(ready, 5, !answered ? 1000 * ANSWER_SECONDS : wants_input ? BACKGROUND_CHECK_MS : -1) == 0 && !answered) {
            fail_unanswered(1);
        }
        for (int fd = 0; fd < 3; fd++) {
            if (ready[fd].revents & ~POLLOUT && ready[fd].events == POLLIN) relay(fd);
        }
        if (ready[3].revents) forward_signal();
        if (!ready[4].revents) continue;
        unsigned char reply[2];
        if (recv(server, reply, 2, MSG_WAITALL) != 2) return status;
        answered = 1;
        switch (reply[0]) {
        case 'Q':
            if (is_warm || !connect_to("queue", 0)) return status;
            break;
        case 'T': send_request(); break;
        case 'C': return NOT_TAKEN;
        case 'A':
            status = HUNG_UP;
            close_lent_pipes();
            catch_signals((int[]){SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM, SIGABRT, SIGXCPU, 0});
            break;
        case 'I': wants_input = 1; break;
        case 'J': catch_signals((int[]){reply[1], 0}); break;
        case 'S': suspend(); break;
        case 'X': status = status < 0 ? reply[1] : status; break;
        default: fail("is of another release", "use the orrery that started it");
        }
    }
}

static int runs_a_job(const char *command) {
    return !strcmp(command, "run") || !strcmp(command, "mpirun") || !strcmp(command, "mpiexec") || !strcmp(command, "orterun");
}

/* The commands in compat/ are this program too, and their names are its first argument. */
static char **with_own_name(int *argc, char **argv) {
    char **words = runs_a_job(own_name) ? calloc(*argc + 2, sizeof *words) : NULL;
    if (!words) return argv;
    memcpy(words + 1, argv, (*argc)++ * sizeof *words);
    words[0] = argv[0];
    words[1] = (char *) own_name;
    return words;
}

/* Has the server run the command. If it does not, signals are put back as they were, for the cold run that follows. */
static int ask_server(int argc, char **argv, const char *directory) {
    sigset_t blocked;
    sigprocmask(SIG_BLOCK, NULL, &blocked);
    sighandler_t on_broken_pipe = signal(SIGPIPE, SIG_IGN);
    /* So that a read which loses the race with Ctrl-Z and bg fails, and does not stop us. */
    sighandler_t on_background_read = signal(SIGTTIN, SIG_IGN);
    build_request(argc, argv, directory, replace_terminals());
    send_request();
    int status = obey();
    /* No signal is caught until the DVM has accepted the request. */
    if (signals < 0) close_lent_pipes();
    for (int fd = 1; fd < 3; fd++) {
        while (relays[fd] >= 0) relay(fd);
    }
    if (status == NOT_TAKEN) {
        signal(SIGPIPE, on_broken_pipe);
        signal(SIGTTIN, on_background_read);
        sigprocmask(SIG_SETMASK, &blocked, NULL);
    }
    return status;
}

int main(int argc, char **argv) {
    if (argc > 2 && strcmp(argv[1], HOLD_COMMAND) == 0) hold_for_debugger(argv + 2);
    find_home();
    argv = with_own_name(&argc, argv);
    is_warm = argc > 1 && runs_a_job(argv[1]);
    if (is_warm && MPIR_being_debugged) run_script(fork_under_debugger(argc, argv));
    if (!is_warm && !is_for_dvm(argc, argv)) run_script(argv);
    /* The socket must not take the place of a closed stream. */
    for (int fd = 0; fd < 3; fd++) {
        if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDWR) < 0) return 1;
    }
    char *directory = getcwd(NULL, 0);
    /* If there is no DVM, or several, the script says so. */
    if (!directory || (is_warm ? (server = reach_warm_run_time(home)) < 0 : !find_dvm())) run_script(argv);
    int status = ask_server(argc, argv, directory);
    if (status == NOT_TAKEN) run_script(argv);
    if (status == HUNG_UP) fail_unanswered(0);
    return status;
}
