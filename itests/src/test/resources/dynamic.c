/* MPI's dynamic processes. The first argument names what to do, and each world prints what it has learnt. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Sums over both sides, in which each rank talks to the others, and parts from them. */
static void meet(MPI_Comm inter, const char *who, int high) {
    MPI_Comm both;
    int rank, size, remote, sum, local;
    MPI_Comm_rank(inter, &local);
    MPI_Comm_remote_size(inter, &remote);
    MPI_Intercomm_merge(inter, high, &both);
    MPI_Comm_rank(both, &rank);
    MPI_Comm_size(both, &size);
    MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, both);
    if (local == 0) printf("%s: remote %d size %d sum %d\n", who, remote, size, sum);
    MPI_Comm_free(&both);
    MPI_Comm_disconnect(&inter);
}

static void spawn(char *self, char *role, char *host) {
    MPI_Comm inter;
    MPI_Info info;
    MPI_Info_create(&info);
    if (host) MPI_Info_set(info, "host", host);
    MPI_Comm_spawn(self, (char *[]){role, NULL}, 2, info, 0, MPI_COMM_WORLD, &inter, MPI_ERRCODES_IGNORE);
    meet(inter, "parent", 0);
}

int main(int argc, char **argv) {
    MPI_Comm inter;
    char port[MPI_MAX_PORT_NAME] = "";
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_get_parent(&inter);
    if (inter != MPI_COMM_NULL) {
        if (argc > 2) printf("rank %d got '%s'\n", rank, argv[2]);
        if (strcmp(argv[1], "fail") == 0) exit(7);
        meet(inter, argv[1], 1);
        if (strcmp(argv[1], "middle") == 0) spawn(argv[0], "child", NULL);
    } else if (strcmp(argv[1], "spawn") == 0) {
        spawn(argv[0], argv[2], argv[3]);
    } else if (strcmp(argv[1], "missing") == 0) {
        spawn("./no-such-program", "child", NULL);
    } else if (strcmp(argv[1], "multiple") == 0) {
        MPI_Comm_spawn_multiple(2, (char *[]){argv[0], argv[0]},
                                (char **[]){(char *[]){"child", "one;1", NULL}, (char *[]){"child", "two=2 b", NULL}}, (int[]){1, 2},
                                (MPI_Info[]){MPI_INFO_NULL, MPI_INFO_NULL}, 0, MPI_COMM_WORLD, &inter, MPI_ERRCODES_IGNORE);
        meet(inter, "parent", 0);
    } else if (strcmp(argv[1], "serve") == 0) {
        if (rank == 0) MPI_Open_port(MPI_INFO_NULL, port), MPI_Publish_name("oracle", MPI_INFO_NULL, port);
        MPI_Comm_accept(port, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &inter);
        if (rank == 0) MPI_Unpublish_name("oracle", MPI_INFO_NULL, port);
        meet(inter, "server", 0);
    } else {
        MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
        MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
        while (rank == 0 && MPI_Lookup_name("oracle", MPI_INFO_NULL, port) != MPI_SUCCESS) usleep(50000);
        MPI_Comm_connect(port, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &inter);
        meet(inter, "client", 1);
    }
    return MPI_Finalize();
}
