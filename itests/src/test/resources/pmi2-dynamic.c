/* Publishes a name and spawns two programs through PMI-2. The children report, and exit with the given status. */
#include <slurm/pmi2.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define MUST(call) if ((call) != PMI2_SUCCESS) { fprintf(stderr, "failed: %s\n", #call); exit(2); }

int main(int argc, char **argv) {
    char job[256], port[256], value[1024];
    int spawned, size, rank, program, length, errors[3];

    MUST(PMI2_Init(&spawned, &size, &rank, &program));
    if (spawned) {
        MUST(PMI2_Job_GetId(job, sizeof job));
        MUST(PMI2_KVS_Get(job, PMI2_ID_NULL, "key", value, sizeof value, &length));
        MUST(PMI2_Nameserv_lookup("service", NULL, port, sizeof port));
        printf("%d of %d: %s %s %s\n", rank, size, argv[2], value, port);
        MUST(PMI2_KVS_Fence());
        if (rank == 0) MUST(PMI2_Nameserv_publish("done", NULL, "yes"));
        while (rank == 0 && PMI2_Nameserv_lookup("service", NULL, port, sizeof port) == PMI2_SUCCESS) usleep(10000);
    } else {
        struct MPID_Info handed = {.key = "key", .value = "handed"};
        MUST(PMI2_Nameserv_publish("service", NULL, "the port"));
        MUST(PMI2_Nameserv_publish("service", NULL, "another") == PMI2_SUCCESS);
        MUST(PMI2_Job_Spawn(2, (const char *[]){argv[0], argv[0]}, (int[]){2, 2},
                            (const char **[]){(const char *[]){argv[1], "a;b"}, (const char *[]){argv[1], "c d"}}, (int[]){1, 2},
                            (int[]){0, 0}, (const struct MPID_Info *[]){NULL, NULL}, 1, (const struct MPID_Info *[]){&handed},
                            job, sizeof job, errors));
        while (PMI2_Nameserv_lookup("done", NULL, port, sizeof port) != PMI2_SUCCESS) usleep(10000);
        MUST(PMI2_Nameserv_unpublish("service", NULL));
    }
    MUST(PMI2_Finalize());
    return spawned && argc > 1 ? atoi(argv[1]) : 0;
}
