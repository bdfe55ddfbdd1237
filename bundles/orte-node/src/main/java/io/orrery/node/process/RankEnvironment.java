package io.orrery.node.process;

import io.orrery.base.RawText;
import io.orrery.linux.process.ThisProcess;
import io.orrery.mca.Settings;
import io.orrery.mca.ValueType;
import io.orrery.mca.Variable;
import io.orrery.protocol.Launch;
import io.orrery.support.Dialect;
import io.orrery.support.OuterJob;
import io.orrery.support.VariableNames;
import io.orrery.topo.Topology;
import io.orrery.wireup.JobMap;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Builds the environment of ranks. */
public final class RankEnvironment {
    /** Unique to a job, so that the watchdog can know a rank by it. */
    static final String JOB_NAME = "ORRERY_JOB_NAME";

    private static final Variable<String> INHERITED = Variable.of(
            VariableNames.ODLS_BASE_INHERITED_ENVARS,
            ValueType.STRING,
            "*",
            "The names of the launcher's variables that the ranks inherit, separated by commas; * for all, and ^A,B for all but those");
    private static final Variable<String> CPU_TYPE = Variable.string(
                    "orte_cpu_type", "What ranks are told is the CPU's type. Default: hwloc's CPUType")
            .with(Variable.Flag.INTERNAL);
    private static final Variable<String> CPU_MODEL = Variable.string(
                    "orte_cpu_model", "What ranks are told is the CPU's model. Default: hwloc's CPUModel")
            .with(Variable.Flag.INTERNAL);
    private static final Variable<Boolean> NO_BARRIER = Variable.flag(
                    "orte_do_not_barrier",
                    "Tell Open MPI's non-MPI programs to skip the fence that ends their start-up. A restarted rank is always told")
            .with(Variable.Flag.INTERNAL);
    public static final List<Variable<?>> VARIABLES =
            List.of(Dialect.VARIABLE, INHERITED, CPU_TYPE, CPU_MODEL, NO_BARRIER);

    /** About as many as this class and the built-in wire-up components add for a rank. */
    private static final int ADDED_VARIABLES = 48;

    private RankEnvironment() {}

    /** Returns what all ranks of a program get. */
    static Map<String, String> common(Settings settings, Launch.Command command, Path directory) {
        var environment =
                new LinkedHashMap<String, String>(2 * settings.environment().size());
        for (Map.Entry<String, String> variable : settings.environment().entrySet()) {
            if (!OuterJob.isIdentifiedBy(variable.getKey())) {
                environment.put(variable.getKey(), variable.getValue());
            }
        }
        String inherited = settings.get(INHERITED);
        if (inherited.startsWith("^")) {
            environment.keySet().removeAll(List.of(inherited.substring(1).split(",")));
        } else if (!inherited.equals("*")) {
            environment.keySet().retainAll(List.of(inherited.split(",")));
        }
        if (!command.directory().isEmpty()) {
            environment.put("PWD", RawText.of(directory.normalize()));
        } else {
            environment.replace("PWD", RawText.of(directory));
        }
        environment.putAll(command.variables());
        return environment;
    }

    /** Returns the common environment, and who the rank is. */
    static Map<String, String> of(
            Executable program, int job, Launch launch, Topology machine, int rank, int restarts) {
        var environment =
                new LinkedHashMap<String, String>(2 * (program.environment().size() + ADDED_VARIABLES));
        environment.putAll(program.environment());
        JobMap map = launch.map();
        String localRank = Integer.toString(map.localRank(rank));
        String localSize = Integer.toString(map.localSize(launch.node()));
        Settings settings = launch.settings();
        Dialect dialect = settings.get(Dialect.VARIABLE);
        // PETSc takes OMPI_COMM_WORLD_SIZE for a sign of Open MPI's launcher.
        for (String prefix : dialect == Dialect.OPENMPI
                ? List.of("ORRERY_", "OMPI_COMM_WORLD_", "PMI_")
                : List.of("ORRERY_", "PMI_")) {
            environment.put(prefix + "RANK", Integer.toString(rank));
            environment.put(prefix + "SIZE", Integer.toString(map.size()));
            environment.put(prefix + "LOCAL_RANK", localRank);
            environment.put(prefix + "LOCAL_SIZE", localSize);
        }
        switch (dialect) {
            case HYDRA -> environment.putIfAbsent("GFORTRAN_UNBUFFERED_PRECONNECTED", "y");
            case PALS ->
                environment.putAll(Map.of(
                        "PALS_RANKID",
                        Integer.toString(rank),
                        "PALS_LOCAL_RANKID",
                        localRank,
                        "PALS_LOCAL_SIZE",
                        localSize,
                        "PALS_NODEID",
                        Integer.toString(launch.node())));
            case OPENMPI -> environment.put("OMPI_COMM_WORLD_NODE_RANK", localRank);
        }
        export(
                environment,
                CPU_TYPE,
                settings.get(CPU_TYPE),
                machine.processor().getOrDefault("CPUType", ""));
        export(
                environment,
                CPU_MODEL,
                settings.get(CPU_MODEL),
                machine.processor().getOrDefault("CPUModel", ""));
        export(environment, NO_BARRIER, settings.get(NO_BARRIER) ? "1" : "", restarts > 0 ? "1" : "");
        environment.remove("ORRERY_RESTARTS");
        if (restarts > 0) {
            environment.put("ORRERY_RESTARTS", Integer.toString(restarts));
        }
        environment.put("MPI_LOCALRANKID", localRank);
        environment.put("MPI_LOCALNRANKS", localSize);
        environment.put("ORRERY_NODE_INDEX", Integer.toString(launch.node()));
        environment.put("ORRERY_FIRST_HOST", launch.firstHost());
        environment.put("ORRERY_NODES", Integer.toString(map.nodes().size()));
        launch.allotmentOf(rank).applyTo(environment);
        // The tasks and retries of a job have ids of their own here, and their ranks are told the job's.
        environment.put(
                "ORRERY_JOB",
                launch.programs()
                        .get(map.programOf(rank))
                        .variables()
                        .getOrDefault("ORRERY_JOB", Integer.toString(job)));
        environment.put(JOB_NAME, launch.name());
        environment.put("ORRERY_DAEMON_PID", Integer.toString(ThisProcess.id()));
        return environment;
    }

    private static void export(Map<String, String> environment, Variable<?> variable, String given, String otherwise) {
        if (!given.isEmpty() || !otherwise.isEmpty()) {
            environment.put("OMPI_MCA_" + variable.name(), given.isEmpty() ? otherwise : given);
        }
    }
}
