/*
 * Sums up what a run-time inherits from whoever starts it, and would pass on to its ranks or use to start its daemons.
 * Two callers share a warm run-time only if their sums are equal. KeptMachine.java compares what takes Java to find out.
 */
#define _GNU_SOURCE
#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "warm.h"

/* The variables that the run-time itself reads, by the start of their entries. Ranks get all variables from their own job. */
static const char *const variables[] = {
    "ORRERY_", "OMPI_MCA_mca_", "OMPI_MCA_orte_daemon_", "OMPI_MCA_topo_", "PMIX_", "HWLOC_",
    "PATH=", "LD_LIBRARY_PATH=", "JAVA_HOME=", "HOME=", "TMPDIR=", "TEMP=", "TMP=", "TZ=", "SSH_AUTH_SOCK=", "KRB5CCNAME=",
    "CUDA_", "ROCR_", "HIP_", "ZE_", "GPU_DEVICE_ORDINAL=",
    "SLURM_", "SRUN_", "PBS_", "LSB_", "LSF_", "SGE_", "PE_HOSTFILE=", "JOB_ID=", "ALPS_", "BASIL_", "BATCH_", "PALS_", NULL};
static const char *const variables_of_one_job[] = {"ORRERY_KEEP_WARM=", "ORRERY_DIALECT=", "ORRERY_DVM=", NULL};

/* A run-time works in /, where a relative path would mean another file. */
static const char *const path_variables[] = {
    "TMPDIR", "TEMP", "TMP", "HOME", "JAVA_HOME", "ORRERY_JAVA_HOME", "HWLOC_XMLFILE", "PBS_NODEFILE", "PE_HOSTFILE", NULL};

/* Lines of /proc/self/status. */
static const char *const attributes[] = {
    "Umask:", "Uid:", "Gid:", "Groups:", "Cap", "NoNewPrivs:", "Seccomp", "Speculation", "THP_", "Cpus_allowed:", "Mems_allowed:", NULL};
static const char *const whole_files[] = {"cgroup", "oom_score_adj", "coredump_filter", "attr/current", "loginuid", NULL};
static const char *const namespaces[] = {"mnt", "pid_for_children", "net", "ipc", "uts", "user", "cgroup", "time_for_children", NULL};

/* FNV-1a. Only the same user can use the result, so nobody gains from making two equal. */
static unsigned long long digest = 0xcbf29ce484222325;

static void add(const void *bytes, size_t count) {
    for (size_t i = 0; i < count; i++) digest = (digest ^ ((const unsigned char *) bytes)[i]) * 0x100000001b3;
}

static void add_number(long long number) {
    add(&number, sizeof number);
}

static void add_text(const char *text) {
    add(text, strlen(text) + 1);
}

static int starts_with_any(const char *text, const char *const *prefixes) {
    while (*prefixes && strncmp(text, *prefixes, strlen(*prefixes)) != 0) prefixes++;
    return *prefixes != NULL;
}

/* Adds which file it is and, unless it is a directory, when it was last changed. */
static void add_file(int directory, const char *name) {
    struct stat file = {0};
    fstatat(directory, name, &file, 0);
    add_number(file.st_dev);
    add_number(file.st_ino);
    if (!S_ISDIR(file.st_mode)) add(&file.st_ctim, sizeof file.st_ctim);
}

static void add_files_in(int parent, const char *name) {
    int fd = openat(parent, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *directory = fd < 0 ? NULL : fdopendir(fd);
    for (struct dirent *entry; directory && (entry = readdir(directory));) {
        if (entry->d_name[0] != '.') add_file(fd, entry->d_name);
    }
    if (directory) closedir(directory);
}

/* A null list takes every line. */
static void add_lines(int directory, const char *name, const char *const *wanted) {
    int fd = openat(directory, name, O_RDONLY | O_CLOEXEC);
    FILE *file = fd < 0 ? NULL : fdopen(fd, "r");
    char *line = NULL;
    for (size_t size = 0; file && getline(&line, &size, file) > 0;) {
        if (!wanted || starts_with_any(line, wanted)) add_text(line);
    }
    free(line);
    if (file) fclose(file);
}

static void add_surroundings(void) {
    int self = open("/proc/self", O_PATH | O_CLOEXEC);
    add_lines(self, "status", attributes);
    for (const char *const *name = whole_files; *name; name++) add_lines(self, *name, NULL);
    for (const char *const *name = namespaces; *name; name++) {
        char path[32], target[64] = "";
        snprintf(path, sizeof path, "ns/%s", *name);
        add_number(readlinkat(self, path, target, sizeof target - 1));
        add_text(target);
    }
    close(self);
    add_file(AT_FDCWD, "/");

    struct utsname system = {0};
    uname(&system);
    add_text(system.nodename);
    add_number(personality(0xffffffff));

    enum { GET_KEYRING_ID = 0, SESSION_KEYRING = -3 };
    add_number(syscall(SYS_keyctl, GET_KEYRING_ID, SESSION_KEYRING, 0));
}

static void add_scheduling(void) {
    enum { OF_PROCESS = 1, MEMORY_NODES = 1024 };
    struct sched_param priority = {0};
    sched_getparam(0, &priority);
    add_number(priority.sched_priority);
    add_number(sched_getscheduler(0));
    add_number(getpriority(PRIO_PROCESS, 0));
    add_number(syscall(SYS_ioprio_get, OF_PROCESS, 0));
    add_number(prctl(PR_GET_TIMERSLACK));

    int memory_policy = 0;
    unsigned char nodes[MEMORY_NODES / CHAR_BIT] = {0};
    syscall(SYS_get_mempolicy, &memory_policy, nodes, MEMORY_NODES, NULL, 0);
    add_number(memory_policy);
    add(nodes, sizeof nodes);

    for (int resource = 0; resource < RLIM_NLIMITS; resource++) {
        struct rlimit limit = {0};
        getrlimit(resource, &limit);
        add(&limit, sizeof limit);
    }
}

/* Shells list their variables in any order, so each entry gets a digest of its own, and those are summed. */
static void add_variables(void) {
    unsigned long long before = digest, sum = 0;
    for (char **entry = environ; *entry; entry++) {
        if (starts_with_any(*entry, variables) && !starts_with_any(*entry, variables_of_one_job)) {
            digest = before;
            add_text(*entry);
            sum += digest * (digest >> 32 | 1);
        }
    }
    digest = before;
    add_number(sum);
    for (const char *const *name = path_variables; *name; name++) {
        if (getenv(*name)) add_file(AT_FDCWD, getenv(*name));
    }
}

/* Building or unpacking Orrery again replaces this program too, so its jars need no look. */
static void add_installation(const char *home) {
    add_text(home);
    add_file(AT_FDCWD, "/proc/self/exe");
    int installation = open(home, O_PATH | O_CLOEXEC), user = open(getenv("HOME") ?: "/", O_PATH | O_CLOEXEC);
    add_files_in(installation, "site");
    add_files_in(installation, "etc");
    add_files_in(user, ".orrery/components");
    add_file(user, ".orrery/mca-params.conf");
    add_file(user, ".openmpi/mca-params.conf");
    close(installation);
    close(user);
}

static int may_share(void) {
    for (const char *const *name = path_variables; *name; name++) {
        const char *path = getenv(*name);
        if (path && *path && *path != '/') return 0;
    }
    struct rlimit cpu_time = {0};
    getrlimit(RLIMIT_CPU, &cpu_time);
    /* A limit on CPU time would count all of a run-time's jobs together, and kill it in the middle of one. */
    return cpu_time.rlim_cur == RLIM_INFINITY && getuid() == geteuid() && getgid() == getegid();
}

unsigned long long identity_of_run_time(const char *home) {
    if (!may_share()) return 0;
    add_surroundings();
    add_scheduling();
    add_variables();
    add_installation(home);
    return digest;
}
