/* A strict double of Portals and cnos: under YOD if DOUBLE_YOD is set, else under ALPS. */
#include "double.h"

enum { YOD = 1, ALPS = 2, IFACE_DEFAULT = -1, IFACE_SEASTAR = 0x10001, IFACE_DUP = 18, IFACE_INVALID = 19, HANDLE = 77 };
typedef struct { unsigned nid, pid; } process_id;

static int portals_up, barrier_ready, registered, finalized;

int cnos_launcher(void) { return getenv("DOUBLE_YOD") ? YOD : ALPS; }
int cnos_get_rank(void) { return rank(); }
int cnos_get_size(void) { return size(); }

int PtlInit(int *interfaces) { return !(*interfaces = portals_up = 1); }

int PtlNIInit(int interface, int pid, void *desired, void *actual, int *handle) {
    require(portals_up && pid == -1 && !desired && !actual, "PtlNIInit's arguments");
    *handle = HANDLE;
    if (interface != (cnos_launcher() == YOD ? IFACE_DEFAULT : IFACE_SEASTAR)) return IFACE_INVALID;
    return rank() % 2 ? IFACE_DUP : 0;
}

void cnos_barrier_init(int handle) { barrier_ready = handle == HANDLE; }

int PtlGetId(int handle, process_id *id) {
    *id = (process_id){100 + rank() / RANKS_PER_NODE, getpid()};
    return handle != HANDLE;
}

int cnos_register_ptlid(process_id id) {
    require(cnos_launcher() == ALPS && !registered++, "cnos_register_ptlid under YOD, or twice");
    return id.nid != 100u + rank() / RANKS_PER_NODE || id.pid != (unsigned)getpid();
}

int cnos_get_nidpid_map(process_id **map) {
    *map = calloc(size(), sizeof **map);
    for (int peer = 0; peer < size(); peer++) (*map)[peer] = (process_id){100 + peer / RANKS_PER_NODE, peer};
    return size();
}

int cnos_barrier(void) {
    char nothing;
    require(barrier_ready, "a barrier that was not initialised");
    require(registered || cnos_launcher() == YOD, "a barrier without a registered id");
    require(!finalized, "cnos_pm_barrier before finalize");
    gather("", 0, &nothing, NULL);
    return 0;
}

void cnos_pm_barrier(int argument) {
    require(argument == 1 && !finalized++, "cnos_pm_barrier's argument");
    store("finalized", rank(), 0, "", 0);
}

int killrank(int target, int signal) {
    require(target == -1 && signal == SIGKILL, "killrank's arguments");
    end_job();
    return 0;
}
