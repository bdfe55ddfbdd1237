/* Puts so many megabytes through PMIx, enters a fence that collects them, and checks the last value of each peer. */
#include <pmix.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char bytes[1000000];

/* Random, since libpmix may compress. */
static void fill(int rank, int key) {
    unsigned long long state = 1000 * rank + key;
    for (size_t i = 0; i < sizeof bytes; i++) bytes[i] = (state = state * 6364136223846793005ULL + 1) >> 56;
}

static void check(pmix_status_t status) {
    if (status != PMIX_SUCCESS) exit(3);
}

int main(int argc, char **argv) {
    int keys = atoi(argv[argc - 1]), size = atoi(getenv("ORRERY_SIZE"));
    pmix_proc_t self, peer;
    pmix_key_t name;
    check(PMIx_Init(&self, NULL, 0));
    for (int key = 1; key <= keys; key++) {
        pmix_value_t value = {.type = PMIX_BYTE_OBJECT, .data.bo = {bytes, sizeof bytes}};
        fill(self.rank, key);
        sprintf(name, "k%d", key);
        check(PMIx_Put(PMIX_REMOTE, name, &value));
    }
    check(PMIx_Commit());
    pmix_info_t collect = {.key = PMIX_COLLECT_DATA, .value = {.type = PMIX_BOOL, .data.flag = true}};
    check(PMIx_Fence(NULL, 0, &collect, 1));
    peer = self;
    for (peer.rank = 0; (int) peer.rank < size; peer.rank++) {
        pmix_value_t *value;
        if (peer.rank == self.rank) continue;
        check(PMIx_Get(&peer, name, NULL, 0, &value));
        fill(peer.rank, keys);
        if (value->data.bo.size != sizeof bytes || memcmp(value->data.bo.bytes, bytes, sizeof bytes)) exit(4);
    }
    check(PMIx_Fence(NULL, 0, NULL, 0));
    check(PMIx_Finalize(NULL, 0));
    puts("met");
}
