package io.orrery.itests;

import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.examples.ring.Ring;
import io.orrery.testkit.PmixContract;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** One contract for every pmix component, each under its real launcher or Cray's doubles. A new one adds a row. */
class PmixContractIT extends ClusterTest {
    private static final String SRUN = "timeout 80 srun -N2 -n3 -m plane=2 -K --mpi=";
    private static final int LARGE = 16 << 20;

    /** Three ranks: on one node, or else 0 and 1 on one and 2 on another. */
    enum Setting {
        ORRERY("native", true, "orrery run --oversubscribe -n 3"),
        ORRERY_NODES("native", false, "orrery run --host n1:2,n2"),
        ORRERY_ON_DEMAND("native", false, "orrery run --host n1:2,n2 --mca pmix_base_collect_data 0"),
        HYDRA("simple", true, JavaRanks.HYDRA + "-n 3"),
        OPEN_MPI("ext", true, JavaRanks.MPIRUN + "-n 3"),
        SLURM_NONE("s1", false, SRUN + "none"),
        SLURM_PMI2("s2", false, SRUN + "pmi2"),
        SLURM_PMIX("ext", false, SRUN + "pmix"),
        CRAY("cray", false, "PALS_APID=a-1" + JavaRanks.DOUBLE + "pmi 3"),
        CNOS_ALPS("cnos", false, JavaRanks.DOUBLE + "cnos 3"),
        CNOS_YOD("cnos", false, "DOUBLE_YOD=1" + JavaRanks.DOUBLE + "cnos 3");

        final String component;
        final boolean oneNode;
        final String launcher;

        Setting(String component, boolean oneNode, String launcher) {
            this.component = component;
            this.oneNode = oneNode;
            this.launcher = launcher;
        }
    }

    private Result launch(Setting setting, String program) throws Exception {
        Needs.programs("cc", "mpiexec.hydra", "mpirun.openmpi");
        return sh(JavaRanks.IDLE_INPUT + setting.launcher + program);
    }

    @ParameterizedTest
    @EnumSource
    void theContractHolds(Setting setting) throws Exception {
        List<String> wanted = IntStream.range(0, 3)
                .mapToObj(rank -> setting.component + " " + rank + "/3 "
                        + (setting.oneNode ? "[0, 1, 2]" : rank < 2 ? "[0, 1]" : "[2]"))
                .toList();
        assertThat(launch(setting, JavaRanks.orreryJava(PmixContract.class) + LARGE)
                        .sortedLines())
                .isEqualTo(wanted);
    }

    @ParameterizedTest
    @EnumSource(
            mode = EnumSource.Mode.EXCLUDE,
            names = {"ORRERY", "ORRERY_ON_DEMAND", "CNOS_YOD"})
    void anAbortEndsTheJob(Setting setting) throws Exception {
        Result result = launch(setting, JavaRanks.orreryJava(PmixContract.class) + "abort");
        // 124 is the status of the time limit.
        assertThat(result.status()).isNotIn(0, 124);
        assertThat(result.out()).doesNotContain("/3");
    }

    @ParameterizedTest
    @EnumSource(names = {"ORRERY_NODES", "HYDRA", "SLURM_PMI2"})
    void theRingExampleRunsUnchanged(Setting setting) throws Exception {
        List<String> wanted = IntStream.range(0, 3)
                .mapToObj(rank -> "rank " + rank + " follows "
                        + (setting.oneNode ? "0, one of 1" : rank / 2 * 2 + ", one of 2") + " leaders")
                .toList();
        assertThat(launch(setting, JavaRanks.java(Ring.class)).sortedLines()).isEqualTo(wanted);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            srun -n1 --mpi=pmi2 | hydra | simple
            srun -n1 --mpi=pmix | hydra | simple
            orrery run -n 1 | hydra | simple
            orrery run -n 1 | mpirun | ext
            orrery run -n 1 | srun -n2 --mpi=none | s1
            orrery run -n 1 | srun -n2 --mpi=pmi2 | s2
            srun -n1 --mpi=pmi2 | orrery run --oversubscribe -n 2 | native
            mpiexec.hydra -hosts 127.0.0.1 -n 1 | orrery run --oversubscribe -n 2 | native
            """)
    void theNearestLauncherWins(String outer, String inner, String component) throws Exception {
        String launcher = Map.of("hydra", JavaRanks.HYDRA + "-launcher fork -n 2", "mpirun", JavaRanks.MPIRUN + "-n 2")
                .getOrDefault(inner, inner);
        assertThat(JavaRanks.probed(
                        sh(JavaRanks.IDLE_INPUT + "timeout 80 " + outer + " " + launcher + JavaRanks.PROBE)))
                .containsExactly(component + " 2/2", component + " 2/2");
    }

    @Test
    void aPlainProcessInAnAllocationRunsAloneAndARankOfAStepNever() throws Exception {
        assertThat(JavaRanks.probed(sh("salloc -Q -n2" + JavaRanks.PROBE))).containsExactly("native 1/1");
        Result result = sh("srun -n2" + JavaRanks.PROBE + " --mca pmix_s1_library libabsent.so");
        assertThat(result.err())
                .contains("must not run alone: SLURM_STEP_NUM_TASKS is 2", "s1: cannot use libabsent.so");
        assertThat(result.out()).isEmpty();
    }
}
