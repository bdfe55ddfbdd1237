/*
 * MPIR's symbols. bin/orrery has them for a debugger that starts it. Otherwise it makes way for the JVM, which loads
 * them as libmpir.so for a debugger that attaches. They use nothing of libc, so the library loads with any.
 */
#include "mpir.h"

MPIR_PROCDESC *MPIR_proctable;
int MPIR_proctable_size;
volatile int MPIR_being_debugged, MPIR_debug_state;
char MPIR_executable_path[256], MPIR_server_arguments[1024];

/* A debugger that has attached writes a byte to this file. */
char MPIR_attach_fifo[256];

/* These count by being there: the launcher is no rank, and ranks that the debugger leaves alone run all the same. */
int MPIR_i_am_starter, MPIR_partial_attach_ok;

__attribute__((noinline)) void MPIR_Breakpoint(void) {
    __asm__ volatile("" ::: "memory");
}
