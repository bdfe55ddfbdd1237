/* Without MPI_Init, the even ranks make a communicator, and sum their world ranks over a copy of it. The odd ones take
 * no part. */
#include <mpi.h>
#include <stdio.h>

int main(void) {
    MPI_Session session;
    MPI_Group world, even;
    MPI_Comm comm, copy;
    int me, size, sum;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &world);
    MPI_Group_rank(world, &me);
    MPI_Group_size(world, &size);
    int range[1][3] = {{0, size - 1, 2}};
    MPI_Group_range_incl(world, 1, range, &even);
    if (me % 2 == 0) {
        MPI_Comm_create_from_group(even, "even", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
        MPI_Comm_dup(comm, &copy);
        MPI_Allreduce(&me, &sum, 1, MPI_INT, MPI_SUM, copy);
        if (me == 0) printf("even %d\n", sum);
        MPI_Comm_free(&copy);
        MPI_Comm_free(&comm);
    }
    MPI_Group_free(&even);
    MPI_Group_free(&world);
    return MPI_Session_finalize(&session);
}
