/*
 * Sums over all ranks, again and again, while a test kills them. After a death the survivors shrink their communicator, and
 * with the argument "respawn" they spawn replacements. Whenever it is whole again, the first rank prints the round and each
 * rank's host and pid. It ends once the file "stop" exists. For Open MPI 5.
 */
#include <mpi.h>
#include <mpi-ext.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { MAX_RANKS = 64, NAME_BYTES = 96 };

static int agreed(MPI_Comm all, int error) {
    int fine = error == MPI_SUCCESS;
    if (!fine) MPIX_Comm_revoke(all);
    return MPIX_Comm_agree(all, &fine) == MPI_SUCCESS && fine;
}

static int introduce(MPI_Comm all, int round) {
    char own[NAME_BYTES], host[64], names[MAX_RANKS][NAME_BYTES];
    int rank, size;
    MPI_Comm_rank(all, &rank);
    MPI_Comm_size(all, &size);
    gethostname(host, sizeof host);
    snprintf(own, sizeof own, "%s:%d", host, getpid());
    if (!agreed(all, MPI_Allgather(own, NAME_BYTES, MPI_CHAR, names, NAME_BYTES, MPI_CHAR, all))) return 0;
    if (rank == 0) {
        printf("round %d:", round);
        for (int i = 0; i < size; i++) printf(" %s", names[i]);
        printf("\n");
        fflush(stdout);
    }
    return 1;
}

/* Returns whether to stop, or 0 after a death. */
static int work(MPI_Comm all) {
    for (;;) {
        int stop = access("stop", F_OK) == 0, any = 0;
        int error = MPI_Allreduce(&stop, &any, 1, MPI_INT, MPI_MAX, all);
        if (!agreed(all, error)) return 0;
        if (any) return 1;
        usleep(1000);
    }
}

static MPI_Comm repair(MPI_Comm broken, int wanted, char **argv) {
    MPI_Comm rest, both, all;
    int size;
    MPIX_Comm_revoke(broken);
    MPIX_Comm_shrink(broken, &rest);
    MPI_Comm_free(&broken);
    MPI_Comm_size(rest, &size);
    if (size >= wanted) return rest;
    if (MPI_Comm_spawn(argv[0], argv + 1, wanted - size, MPI_INFO_NULL, 0, rest, &both, MPI_ERRCODES_IGNORE) != MPI_SUCCESS
            || MPI_Intercomm_merge(both, 0, &all) != MPI_SUCCESS) {
        MPI_Abort(rest, 3);
    }
    MPI_Comm_free(&both);
    MPI_Comm_free(&rest);
    return all;
}

int main(int argc, char **argv) {
    MPI_Comm parent, all;
    int round = 0, rank, size, respawn = argc > 1 && strcmp(argv[1], "respawn") == 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_get_parent(&parent);
    if (parent == MPI_COMM_NULL) {
        MPIX_Comm_shrink(MPI_COMM_WORLD, &all);
    } else {
        MPI_Comm_set_errhandler(parent, MPI_ERRORS_RETURN);
        MPI_Intercomm_merge(parent, 1, &all);
        MPI_Comm_free(&parent);
    }
    MPI_Comm_size(all, &size);
    for (;; round++) {
        MPI_Comm_set_errhandler(all, MPI_ERRORS_RETURN);
        if (agreed(all, MPI_Bcast(&round, 1, MPI_INT, 0, all)) && introduce(all, round) && work(all)) break;
        all = repair(all, respawn ? size : 0, argv);
    }
    MPI_Comm_rank(all, &rank);
    MPI_Comm_size(all, &size);
    if (rank == 0) printf("%d finished\n", size);
    MPI_Comm_free(&all);
    /* It reports a death that happens meanwhile. */
    MPI_Finalize();
    return 0;
}
