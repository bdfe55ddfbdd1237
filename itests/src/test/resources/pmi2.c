/* Sums the ranks through PMI-2's key-value space, and learns its node's leader from a node attribute. */
#include <slurm/pmi2.h>
#include <stdio.h>
#include <stdlib.h>

#define MUST(call) if ((call) != PMI2_SUCCESS) { fprintf(stderr, "failed: %s\n", #call); exit(2); }

int main(void) {
    char job[256], key[64], value[1024], leader[1024], mapping[1024];
    int spawned, size, rank, program, length, found, sum = 0;

    MUST(PMI2_Init(&spawned, &size, &rank, &program));
    MUST(PMI2_Job_GetId(job, sizeof job));
    MUST(PMI2_Info_GetJobAttr("PMI_process_mapping", mapping, sizeof mapping, &found));
    snprintf(key, sizeof key, "rank-%d", rank);
    snprintf(value, sizeof value, "%d", rank);
    if (atoi(getenv("PMI_LOCAL_RANK")) == 0) MUST(PMI2_Info_PutNodeAttr("leader", value));
    MUST(PMI2_Info_GetNodeAttr("leader", leader, sizeof leader, &found, 1));
    MUST(PMI2_KVS_Put(key, value));
    MUST(PMI2_KVS_Fence());
    for (int peer = 0; peer < size; peer++) {
        snprintf(key, sizeof key, "rank-%d", peer);
        MUST(PMI2_KVS_Get(job, PMI2_ID_NULL, key, value, sizeof value, &length));
        sum += atoi(value);
    }
    printf("size %d sum %d leader %s mapping %s\n", size, sum, leader, mapping);
    MUST(PMI2_Finalize());
    return 0;
}
