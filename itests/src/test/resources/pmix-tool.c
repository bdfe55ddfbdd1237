/* Tries to connect to its rank's server as a tool, under a name of its own. */
#include <pmix_tool.h>
#include <stdio.h>

int main(void) {
    pmix_proc_t me;
    pmix_rank_t rank = 0;
    pmix_info_t info[2] = {0};
    PMIX_INFO_LOAD(&info[0], PMIX_TOOL_NSPACE, "tool", PMIX_STRING);
    PMIX_INFO_LOAD(&info[1], PMIX_TOOL_RANK, &rank, PMIX_PROC_RANK);
    puts(PMIx_tool_init(&me, info, 2) == PMIX_SUCCESS ? "connected" : "refused");
    return 0;
}
