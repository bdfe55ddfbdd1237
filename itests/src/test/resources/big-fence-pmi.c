/* Puts so many megabytes through PMI-1, enters a barrier, and checks a sample of what each peer has put. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { VALUE_BYTES = 1000, PIPELINED = 50 };

static FILE *in, *out;
static char line[2048], value[VALUE_BYTES + 1];

static const char *value_of(int rank, int key) {
    return memset(value, 'a' + (rank + key) % 26, VALUE_BYTES);
}

static void expect(const char *text) {
    fflush(out);
    if (!fgets(line, sizeof line, in) || !strstr(line, text)) exit(3);
}

int main(int argc, char **argv) {
    int fd = atoi(getenv("PMI_FD")), rank = atoi(getenv("PMI_RANK")), size = atoi(getenv("PMI_SIZE"));
    int keys = 1000 * atoi(argv[argc - 1]);
    in = fdopen(fd, "r");
    out = fdopen(fd, "w");
    fprintf(out, "cmd=init pmi_version=1 pmi_subversion=1\n");
    expect("rc=0");
    for (int key = 1; key <= keys; key++) {
        fprintf(out, "cmd=put key=%d.%d value=%s\n", rank, key, value_of(rank, key));
        for (int reply = 0; key % PIPELINED == 0 && reply < PIPELINED; reply++) expect("rc=0");
    }
    fprintf(out, "cmd=barrier_in\n");
    expect("barrier_out");
    for (int peer = 0; peer < size; peer++) {
        for (int key = keys; key > 0; key -= 997) {
            fprintf(out, "cmd=get key=%d.%d\n", peer, key);
            expect(value_of(peer, key));
        }
    }
    fprintf(out, "cmd=finalize\n");
    expect("finalize_ack");
    puts("met");
}
