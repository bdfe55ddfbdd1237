/*
 * Rank 0 pauses and resumes the last rank, and then ends it by "kill" or "terminate". With a second argument, its victim is a
 * child that it spawns. It watches in /proc, so all ranks must see the same pids.
 */
#include <pmix.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static pmix_proc_t me, victim;
static pid_t pid;

/* Returns the letter that ps would show, or Z if the process is gone. */
static char state(void) {
    char name[64], letter = 'Z';
    sprintf(name, "/proc/%d/stat", pid);
    FILE *file = fopen(name, "r");
    if (file) {
        fscanf(file, "%*d %*s %c", &letter);
        fclose(file);
    }
    return letter;
}

static void control(const char *action, char awaited) {
    pmix_info_t info, *results = NULL;
    size_t count = 0;
    PMIX_INFO_LOAD(&info, action, NULL, PMIX_BOOL);
    pmix_status_t status = PMIx_Job_control(&victim, 1, &info, 1, &results, &count);
    while (status == PMIX_SUCCESS && state() != awaited) usleep(1000);
    printf("%s %d\n", action, status);
}

int main(int count, char **words) {
    pmix_info_t info;
    pmix_value_t *size;
    pmix_pdata_t found = {.key = "victim"};
    setbuf(stdout, NULL);
    if (PMIx_Init(&me, NULL, 0) != PMIX_SUCCESS) return 1;
    victim = me;
    victim.rank = PMIX_RANK_WILDCARD;
    PMIx_Get(&victim, PMIX_JOB_SIZE, NULL, 0, &size);
    if (count < 3 && me.rank == size->data.uint32 - 1) {
        pid = getpid();
        PMIX_INFO_LOAD(&info, "victim", &pid, PMIX_PID);
        PMIx_Publish(&info, 1);
        for (;;) pause();
    }
    if (me.rank == 0) {
        pmix_app_t child = {.cmd = words[0], .argv = (char *[]) {words[0], NULL}, .maxprocs = 1};
        if (count > 2 && PMIx_Spawn(NULL, 0, &child, 1, victim.nspace) != PMIX_SUCCESS) return 1;
        if (count < 3) victim.rank = size->data.uint32 - 1;
        PMIX_INFO_LOAD(&info, PMIX_WAIT, NULL, PMIX_BOOL);
        if (PMIx_Lookup(&found, 1, &info, 1) != PMIX_SUCCESS) return 1;
        pid = found.value.data.pid;
        control(PMIX_JOB_CTRL_PAUSE, 'T');
        control(PMIX_JOB_CTRL_RESUME, 'S');
        control(strcmp(words[1], "kill") ? PMIX_JOB_CTRL_TERMINATE : PMIX_JOB_CTRL_KILL, 'Z');
        printf("rank 0 goes on\n");
    }
    return PMIx_Finalize(NULL, 0);
}
