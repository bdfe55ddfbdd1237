/* Works until any rank has had SIGUSR1 or SIGTERM. It says "saved" only if it could also finalize. */
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static volatile sig_atomic_t warned;

static void on_warning(int number) { warned = number; }

int main(int argc, char **argv) {
    int rank, stop = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    signal(SIGUSR1, on_warning);
    signal(SIGTERM, on_warning);
    MPI_Barrier(MPI_COMM_WORLD);
    fclose(fopen("running", "w"));
    while (!stop) {
        int mine = warned;
        usleep(20000);
        MPI_Allreduce(&mine, &stop, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    }
    MPI_Finalize();
    printf("%d saved\n", rank);
    return 0;
}
