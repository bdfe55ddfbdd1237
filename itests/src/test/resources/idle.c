/* Linked into the tests' MPI programs, so that a rank sleeps while it waits. A test's hosts all share the same few CPUs,
   which neither Orrery nor MPI can know, and Linux yields a CPU only to processes of the same session. */
#include <stdlib.h>
#include <unistd.h>

__attribute__((constructor)) static void ask_mpi_to_yield(void) {
    setenv("OMPI_MCA_mpi_yield_when_idle", "1", 0);
    setenv("MPIR_CVAR_CH4_PROGRESS_THROTTLE", "1", 0);
    setenv("MPIR_CVAR_CH4_PROGRESS_THROTTLE_NO_PROGRESS_COUNT", "16", 0);
}

int sched_yield(void) {
    return usleep(500);
}
