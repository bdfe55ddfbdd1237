/* Every rank sends to one that does not exist. */
#include <mpi.h>
#include <signal.h>

int main(void) {
    int size;
    MPI_Init(0, 0);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    /* The first abort must not keep the others from their own. */
    signal(SIGTERM, SIG_IGN);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Send(&size, 1, MPI_INT, size, 0, MPI_COMM_WORLD);
    return MPI_Finalize();
}
