/* spawner N [KEY VALUE]...: spawns N copies of itself with that info. Each prints its rank, its host and how many CPUs it may use.
   With N of 0, it prints MPI_UNIVERSE_SIZE. */
#define _GNU_SOURCE
#include <mpi.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv) {
    MPI_Comm other;
    MPI_Init(&argc, &argv);
    MPI_Comm_get_parent(&other);
    if (other != MPI_COMM_NULL) {
        char host[100];
        cpu_set_t cpus;
        int rank;
        MPI_Comm_rank(MPI_COMM_WORLD, &rank);
        gethostname(host, sizeof host);
        sched_getaffinity(0, sizeof cpus, &cpus);
        printf("%d %s %d\n", rank, host, CPU_COUNT(&cpus));
    } else if (atoi(argv[1]) == 0) {
        int *size, set;
        MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_UNIVERSE_SIZE, &size, &set);
        set ? printf("%d\n", *size) : puts("unset");
        return MPI_Finalize();
    } else {
        MPI_Info info;
        MPI_Info_create(&info);
        for (int i = 2; i + 1 < argc; i += 2) MPI_Info_set(info, argv[i], argv[i + 1]);
        MPI_Comm_spawn(argv[0], MPI_ARGV_NULL, atoi(argv[1]), info, 0, MPI_COMM_WORLD, &other, MPI_ERRCODES_IGNORE);
    }
    MPI_Comm_disconnect(&other);
    return MPI_Finalize();
}
