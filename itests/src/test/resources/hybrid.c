/* Each rank tells where it runs, and how many threads OpenMP gives it. */
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

int main(int argc, char **argv) {
    int rank, size, provided, threads = 0;
    char host[256];
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    gethostname(host, sizeof host);
#pragma omp parallel reduction(+ : threads)
    threads++;
    printf("%d of %d on %s: %d threads\n", rank, size, host, threads);
    return MPI_Finalize();
}
