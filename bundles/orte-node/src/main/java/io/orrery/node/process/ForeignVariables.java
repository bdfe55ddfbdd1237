package io.orrery.node.process;

import io.orrery.mca.ValueType;
import io.orrery.mca.Variable;
import io.orrery.protocol.Launch;
import io.orrery.support.VariableNames;
import io.orrery.wireup.JobMap;
import java.util.Locale;
import java.util.Map;
import java.util.function.IntSupplier;

/** The variables by which other launchers tell a rank who it is, for programs and wrappers that were written for those. */
public final class ForeignVariables {
    public static final Variable<String> WANTED = Variable.of(
                    VariableNames.ODLS_BASE_RANK_ENV,
                    ValueType.parsedBy("torch or slurm, or both with a comma", ForeignVariables::checked),
                    "",
                    "--rank-env: whose variables the ranks get too")
            .atLevel(1);

    private final Launch launch;
    private final boolean torch;
    private final boolean slurm;
    private final String port;

    /** @param freePort may block. It is asked on all of the job's nodes, or on none. */
    public ForeignVariables(Launch launch, IntSupplier freePort) {
        this.launch = launch;
        torch = launch.settings().get(WANTED).contains("torch");
        slurm = launch.settings().get(WANTED).contains("slurm");
        port = torch ? Integer.toString(freePort.getAsInt()) : "";
    }

    private static String checked(String list) {
        String words = list.toLowerCase(Locale.ROOT).replace(" ", "");
        if (!words.isEmpty() && !words.matches("(torch|slurm)(,(torch|slurm))*")) {
            throw new IllegalArgumentException("'" + list + "' names another launcher");
        }
        return words;
    }

    public void addTo(Map<String, String> environment, int rank) {
        JobMap map = launch.map();
        if (torch) {
            put(
                    environment,
                    Map.of(
                            "RANK",
                            rank,
                            "WORLD_SIZE",
                            map.size(),
                            "LOCAL_RANK",
                            map.localRank(rank),
                            "LOCAL_WORLD_SIZE",
                            map.localSize(launch.node()),
                            "GROUP_RANK",
                            launch.node()));
            environment.putIfAbsent("MASTER_ADDR", launch.firstHost());
            environment.putIfAbsent("MASTER_PORT", port);
        }
        if (slurm) {
            put(
                    environment,
                    Map.of(
                            "SLURM_PROCID",
                            rank,
                            "SLURM_LOCALID",
                            map.localRank(rank),
                            "SLURM_NODEID",
                            launch.node(),
                            "SLURM_NTASKS",
                            map.size()));
        }
    }

    private static void put(Map<String, String> environment, Map<String, Integer> numbers) {
        numbers.forEach((name, number) -> environment.put(name, number.toString()));
    }
}
