/* A strict double of Cray's PMI library. */
#include "double.h"

static int up;

#define QUERY(name, value) int name(int *out) { require(up, #name " before PMI2_Init"); *out = (value); return 0; }
#define FORBIDDEN(name) int name(void) { require(0, #name ": the KVS is too small to use"); return 1; }

QUERY(PMI_CRAY_Get_app_size, size())
QUERY(PMI_Get_rank, rank())
QUERY(PMI_Get_size, size())
QUERY(PMI_Get_universe_size, size())
QUERY(PMI_Get_appnum, 0)
FORBIDDEN(PMI_KVS_Put)
FORBIDDEN(PMI_KVS_Get)
FORBIDDEN(PMI_KVS_Commit)
FORBIDDEN(PMI2_KVS_Put)
FORBIDDEN(PMI2_KVS_Get)
FORBIDDEN(PMI2_KVS_Fence)

int PMI2_Initialized(void) { return up; }

int PMI2_Init(int *spawned, int *size_out, int *rank_out, int *appnum) {
    require(!up++, "PMI2_Init twice");
    *spawned = *appnum = 0, *size_out = size(), *rank_out = rank();
    return 0;
}

int PMI2_Job_GetId(char *id, int length) { return snprintf(id, length, "kvs_160608288768") >= length; }

int PMI2_Info_GetJobAttr(const char *name, char *value, int length, int *found) {
    *found = strcmp(name, "PMI_process_mapping") == 0;
    return snprintf(value, length, "(vector,(0,%d,%d))", size(), RANKS_PER_NODE) >= length;
}

int PMI_Allgather(void *in, void *out, int length) {
    require(up, "a collective before PMI2_Init");
    gather(in, length, out, NULL);
    return 0;
}

int PMI_Allgatherv(void *in, int length, void *out, int *lengths) {
    require(up, "a collective before PMI2_Init");
    gather(in, length, out, lengths);
    return 0;
}

int PMI2_Nameserv_publish(const char *name, const void *info, const char *port) {
    store(name, -1, -1, port, strlen(port));
    return info != NULL;
}

int PMI2_Nameserv_lookup(const char *name, const void *info, char *port, int length) {
    FILE *file = fopen(path_of(name, -1, -1), "r");
    return info || !file || !fgets(port, length, file) || fclose(file);
}

int PMI2_Nameserv_unpublish(const char *name, const void *info) { return info || unlink(path_of(name, -1, -1)); }

int PMI2_Abort(int flag, const char *message) {
    fprintf(stderr, "%s\n", message);
    end_job();
    return flag;
}

int PMI2_Finalize(void) { return !up--; }
