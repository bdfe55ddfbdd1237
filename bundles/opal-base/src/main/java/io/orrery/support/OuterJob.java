package io.orrery.support;

import java.util.List;
import java.util.Set;

/**
 * The environment variables by which an outer launcher would claim a process for its own job. Other variables with the same prefixes, such as
 * {@code PMI_DEBUG} and {@code PMIX_PREFIX}, are the user's settings.
 */
public final class OuterJob {
    private static final Set<String> NAMES = Set.of(
            "PMI_FD",
            "PMI_PORT",
            "PMI_ID",
            "PMI_RANK",
            "PMI_SIZE",
            "PMI_LOCAL_RANK",
            "PMI_LOCAL_SIZE",
            "PMI_JOBID",
            "PMI_KVSNAME",
            "PMI_APPNUM",
            "PMI_SPAWNED",
            "PMI_UNIVERSE_SIZE",
            "PMI_PROCESS_MAPPING",
            "PMI_CONTROL_PORT",
            "PMI_CONTROL_FD",
            "PMI_SHARED_SECRET",
            "PMI_FORK_RANK",
            "PMI_CRAY_NO_SMP_ORDER",
            "PMIX_NAMESPACE",
            "PMIX_RANK",
            "PMIX_ID",
            "PMIX_HOSTNAME",
            "PMIX_NODEID",
            "PMIX_VERSION",
            "PMIX_SECURITY_MODE",
            "PMIX_GDS_MODULE",
            "PMIX_PTL_MODULE",
            "PMIX_BFROP_BUFFER_TYPE",
            "PMIX_SYSTEM_TMPDIR",
            "PMIX_PARAM_FILE_PASSED",
            "PMIX_KEEPALIVE_PIPE",
            "PALS_APID",
            "PALS_APINFO",
            "PALS_RANKID",
            "PALS_NODEID",
            "PALS_LOCAL_RANKID",
            "PALS_LOCAL_SIZE",
            "PALS_SPOOL_DIR",
            "PALS_FD",
            "PALS_DEPTH",
            "ORRERY_GPUS",
            "ORRERY_NIC",
            "OMPI_NUM_APP_CTX",
            "OMPI_FIRST_RANKS",
            "OMPI_PARENT_PORT");
    private static final List<String> PREFIXES = List.of(
            "PMI_GNI_",
            "PMIX_SERVER_",
            "PMIX_DSTORE_",
            "PMIX_LAUNCHER_",
            "ORRERY_SERVER",
            "ORRERY_ID",
            "OMPI_COMM_WORLD_",
            "OMPI_APP_CTX_",
            "OMPI_MCA_ess",
            "OMPI_MCA_orte_ess_",
            "OMPI_MCA_orte_launch",
            "OMPI_MCA_orte_hnp_uri",
            "OMPI_MCA_orte_local_daemon_uri",
            "OMPI_MCA_orte_app_num",
            "OMPI_MCA_orte_bound_at_launch",
            "OMPI_MCA_orte_top_session_dir",
            "OMPI_MCA_orte_jobfam_session_dir");

    private OuterJob() {}

    public static boolean isIdentifiedBy(String name) {
        if (name.startsWith("P") || name.startsWith("O")) {
            for (String prefix : PREFIXES) {
                if (name.startsWith(prefix)) {
                    return true;
                }
            }
        }
        return NAMES.contains(name);
    }
}
