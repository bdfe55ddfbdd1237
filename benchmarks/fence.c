/* fence ROUNDS PUTS: a PMI-1 rank that, in each round, puts so many values of 1,000 bytes and enters a barrier. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static FILE *replies;
static char reply[4096];

static void await_success(void) {
    if (!fgets(reply, sizeof reply, replies) || (strstr(reply, " rc=") && !strstr(reply, " rc=0"))) exit(1);
}

int main(int argc, char **argv) {
    if (argc < 3 || !getenv("PMI_FD")) return 2;
    int fd = atoi(getenv("PMI_FD"));
    char space[256];
    replies = fdopen(fd, "r");
    dprintf(fd, "cmd=init pmi_version=1 pmi_subversion=1\n");
    await_success();
    dprintf(fd, "cmd=get_my_kvsname\n");
    await_success();
    sscanf(strstr(reply, "kvsname="), "kvsname=%255s", space);
    for (int round = 0; round < atoi(argv[1]); round++) {
        for (int put = 0; put < atoi(argv[2]); put++) {
            dprintf(fd, "cmd=put kvsname=%s key=%s-%d-%d value=%01000d\n", space, getenv("PMI_RANK"), round, put, put);
            await_success();
        }
        dprintf(fd, "cmd=barrier_in\n");
        await_success();
    }
    dprintf(fd, "cmd=finalize\n");
    await_success();
    return 0;
}
