package io.orrery.plm.slurm;

import java.util.Map;
import java.util.regex.Pattern;

/**
 * The environment variables that srun reads as options, and that would make it refuse the daemons' step, shrink it or
 * take its streams away. They are those of its manuals from 20.11 to 25.05, for the whole job or for one group.
 */
final class InheritedOptions {
    private static final Pattern NAMES = Pattern.compile("S(LURM|RUN)_("
            // The number and shape of the job's tasks
            + "NTASKS|NPROCS|NNODES|JOB_NUM_NODES|[A-Z]+_PER_(TASK|NODE|SOCKET|CORE|CPU|GPU|TRES)"
            + "|GPUS|GRES|STEP_GRES|GRES_FLAGS|EXACT|EXCLUSIVE|OVERCOMMIT|CORE_SPEC|THREAD_SPEC"
            // Where they go
            + "|(CPU|MEM|GPU|TRES)_BIND.*|HINT|DISTRIBUTION|DIST_PLANESIZE|HOSTFILE|ARBITRARY_NODELIST|CONSTRAINT"
            // When they start and end
            + "|DEPENDENCY|IMMEDIATE|TIMELIMIT|SIGNAL"
            // Their program and its streams
            + "|BCAST|SEND_LIBS|SRUN_MULTI|MPI_TYPE|EXPORT_ENV"
            + "|LABELIO|UNBUFFEREDIO|STD(IN|OUT|ERR)MODE|INPUT|OUTPUT|ERROR"
            + ")(_(HET|PACK)_GROUP_\\d+)?");

    private InheritedOptions() {}

    static void removeFrom(Map<String, String> environment) {
        environment.keySet().removeIf(NAMES.asMatchPredicate());
    }
}
