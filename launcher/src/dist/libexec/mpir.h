/* The MPIR process acquisition interface: what a parallel debugger reads and writes in a launcher's memory. */
typedef struct {
    char *host_name;
    char *executable_name;
    int pid;
} MPIR_PROCDESC;

enum { MPIR_DEBUG_SPAWNED = 1 };

extern MPIR_PROCDESC *MPIR_proctable;
extern int MPIR_proctable_size;
extern volatile int MPIR_being_debugged, MPIR_debug_state;
/* A daemon of the debugger's, for us to start on each node. MpirSymbols.java knows these sizes. */
extern char MPIR_executable_path[256], MPIR_server_arguments[1024];

void MPIR_Breakpoint(void);

/* The rest is in debugged.c. */
#define HOLD_COMMAND "--hold-for-debugger"
_Noreturn void hold_for_debugger(char **command);
char **fork_under_debugger(int argc, char **argv);
