/* What the doubles of Cray's libraries share. Real processes meet through files in the directory DOUBLE_DIR. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define RANKS_PER_NODE 2

static int rank(void) { return atoi(getenv("DOUBLE_RANK")); }
static int size(void) { return atoi(getenv("DOUBLE_SIZE")); }

static void require(int condition, const char *rule) {
    if (!condition) {
        fprintf(stderr, "the double refuses: %s\n", rule);
        _exit(99);
    }
}

static const char *path_of(const char *name, int first, int second) {
    static __thread char path[4096];
    snprintf(path, sizeof path, "%s/%.300s.%d.%d", getenv("DOUBLE_DIR"), name, first, second);
    return path;
}

/* Readers see the whole file or none of it. */
static void store(const char *name, int first, int second, const void *bytes, int length) {
    char draft[4096];
    FILE *file = fopen(strcpy(draft, path_of("draft", rank(), 0)), "w");
    fwrite(bytes, 1, length, file);
    fclose(file);
    rename(draft, path_of(name, first, second));
}

/* Ends every process of the job, as the launcher would. */
static void end_job(void) {
    store("aborted", 0, 0, "", 0);
    raise(SIGKILL);
}

/* Gathers in an order that is not that of the ranks. lengths is by rank, or null if all have our length. */
static void gather(const void *in, int length, char *out, const int *lengths) {
    static int round;
    store("round", ++round, rank(), in, length);
    for (int i = 0; i < size(); i++) {
        int peer = (2 * size() - 2 - i) % size(), expected = lengths ? lengths[peer] : length;
        FILE *file;
        while (!(file = fopen(path_of("round", round, peer), "r"))) {
            if (access(path_of("aborted", 0, 0), F_OK) == 0) raise(SIGKILL);
            usleep(2000);
        }
        require((int)fread(out, 1, expected, file) == expected && fgetc(file) == EOF, "lengths are indexed by rank");
        out += expected;
        fclose(file);
    }
}
