package io.orrery.node;

import io.orrery.base.RawText;
import io.orrery.daemon.Launch;
import io.orrery.linux.ThisProcess;
import io.orrery.mca.Settings;
import io.orrery.wireup.JobMap;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Builds the environment of ranks. */
final class RankEnvironment {
    /** Unique to a job, so that the watchdog can know a rank by it. */
    static final String JOB_NAME = "ORRERY_JOB_NAME";

    /** By these an outer launcher would claim our ranks for itself. */
    private static final List<String> OUTER_WIREUP = List.of(
            "PMI_",
            "PMIX_",
            "PALS_",
            "ORRERY_SERVER",
            "ORRERY_ID",
            "OMPI_COMM_WORLD_",
            "OMPI_APP_CTX_",
            "OMPI_NUM_APP_CTX",
            "OMPI_FIRST_RANKS",
            "OMPI_MCA_ess",
            "OMPI_MCA_orte_ess_",
            "OMPI_MCA_orte_launch",
            "OMPI_MCA_orte_hnp_uri",
            "OMPI_MCA_orte_local_daemon_uri",
            "OMPI_MCA_orte_app_num",
            "OMPI_MCA_orte_bound_at_launch",
            "OMPI_MCA_orte_top_session_dir",
            "OMPI_MCA_orte_jobfam_session_dir");

    /** These look like wire-up, but are the user's settings for libpmix. */
    private static final List<String> PMIX_SETTINGS = List.of("PMIX_MCA_", "PMIX_INSTALL_PREFIX");

    private RankEnvironment() {}

    /** Returns what all ranks of a program get. */
    static Map<String, String> common(Settings settings, Launch.Command command, Path directory) {
        var environment = new LinkedHashMap<String, String>();
        for (Map.Entry<String, String> variable : settings.environment().entrySet()) {
            if (!startsWithAny(variable.getKey(), OUTER_WIREUP) || startsWithAny(variable.getKey(), PMIX_SETTINGS)) {
                environment.put(variable.getKey(), variable.getValue());
            }
        }
        if (!command.directory().isEmpty()) {
            environment.put("PWD", RawText.of(directory.normalize()));
        }
        environment.putAll(command.variables());
        return environment;
    }

    /** Returns the common environment, and who the rank is. */
    static Map<String, String> of(Executable program, int job, Launch launch, int rank) {
        var environment = new LinkedHashMap<>(program.environment());
        JobMap map = launch.map();
        String localRank = Integer.toString(map.localRank(rank));
        String localSize = Integer.toString(map.localSize(launch.node()));
        for (String prefix : List.of("ORRERY_", "OMPI_COMM_WORLD_", "PMI_")) {
            environment.put(prefix + "RANK", Integer.toString(rank));
            environment.put(prefix + "SIZE", Integer.toString(map.size()));
            environment.put(prefix + "LOCAL_RANK", localRank);
            environment.put(prefix + "LOCAL_SIZE", localSize);
        }
        environment.put("OMPI_COMM_WORLD_NODE_RANK", localRank);
        environment.put("MPI_LOCALRANKID", localRank);
        environment.put("MPI_LOCALNRANKS", localSize);
        environment.put("ORRERY_JOB", Integer.toString(job));
        environment.put(JOB_NAME, launch.name());
        environment.put("ORRERY_DAEMON_PID", Integer.toString(ThisProcess.id()));
        return environment;
    }

    private static boolean startsWithAny(String name, List<String> prefixes) {
        for (String prefix : prefixes) {
            if (name.startsWith(prefix)) {
                return true;
            }
        }
        return false;
    }
}
