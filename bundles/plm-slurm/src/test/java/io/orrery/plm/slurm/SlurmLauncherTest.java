package io.orrery.plm.slurm;

import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.mca.Settings;
import io.orrery.plm.DaemonLauncher;
import io.orrery.plm.Step;
import io.orrery.testing.Offers;
import io.orrery.testing.Scripts;
import io.orrery.testing.TestSettings;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SlurmLauncherTest {
    @TempDir
    Path bin;

    private Step step(Map<String, String> more) throws IOException {
        Scripts.write(bin.resolve("srun"), "");
        var environment = new HashMap<>(more);
        environment.put("PATH", bin.toString());
        Settings settings = TestSettings.of(Map.of("plm_slurm_args", "--time 5"), environment);
        var targets = List.of(new DaemonLauncher.Target("a", ""), new DaemonLauncher.Target("b", ""));
        List<Step> steps = new SlurmLauncher()
                .steps(new DaemonLauncher.Request(targets, 4, List.of("daemon"), Map.of("V", "1"), settings));
        assertThat(steps).hasSize(1);
        return steps.get(0);
    }

    @Test
    void itDeclinesWithoutSrun() {
        assertThat(Offers.reasonOf(
                        new SlurmLauncher().query(TestSettings.inEnvironment(Map.of("PATH", bin.toString())))))
                .contains("srun");
    }

    @Test
    void oneSrunStartsADaemonOnEachTarget() throws IOException {
        assertThat(step(Map.of()).command())
                .startsWith(bin + "/srun")
                .contains("--nodes=2", "--ntasks=2", "--nodelist=a,b", "--kill-on-bad-exit=0")
                .endsWith("--time", "5", "daemon");
    }

    @Test
    void theShapeOfTheJobsTasksDoesNotReachSrun() throws IOException {
        Step step = step(Map.of(
                "SLURM_JOB_ID",
                "7",
                "SLURM_CPUS_PER_TASK",
                "2",
                "SRUN_CPUS_PER_TASK",
                "2",
                "SLURM_CPU_BIND_LIST",
                "0x1",
                "SLURM_NTASKS_PER_NODE",
                "4",
                "HOSTNAME",
                "login"));
        assertThat(step.environment()).containsOnlyKeys("PATH", "SLURM_JOB_ID", "SLURM_EXTERNAL_LAUNCHER", "V");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SLURM_TRES_BIND",
                "SLURM_TRES_PER_TASK",
                "SLURM_CPUS_PER_GPU",
                "SLURM_MEM_PER_CPU",
                "SRUN_INPUT",
                "SLURM_NTASKS_PER_TRES",
                "SLURM_GRES_FLAGS",
                "SLURM_JOB_NODELIST_HET_GROUP_0",
                "SLURM_HET_SIZE"
            })
    void whatWouldShrinkTheStepOnAnyReleaseIsLeftOut(String name) throws IOException {
        assertThat(step(Map.of("SLURM_JOB_ID", "7", name, "1", "SLURM_CONF", "/c", "SLURM_NETWORK", "job_vni"))
                        .environment())
                .doesNotContainKey(name)
                .containsKeys("SLURM_CONF", "SLURM_NETWORK");
    }

    /** The rows are in the formats of 20.11, 22.05 and 23.02. Job 70 is another task of the array. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            JOB_GRES=gpu:a100:3 TresPerTask=gpu:1                                | 1 |
            JOB_GRES=gpu:4 TresPerNode=gpu:2                                     |   |
            JOB_GRES=nic:2,gpu:6 TresPerJob=gres:gpu:6 TresPerNode=gres:nic:1    | 1 | nic:1
            JOB_GRES=gpu:4,nic:2 TresPerNode=gres/nic:1,gres/gpu:a100:2          |   |
            JOB_GRES=(null) Nodes=a GRES=                                        |   |
            JOB_GRES=gpu_memory:2 TresPerNode=gres/gpu_memory:1                  |   |
            """)
    void gpusThatAreNotCountedByNodeAreAskedForWithoutACount(String fields, String perSocket, String perNode)
            throws IOException {
        Scripts.write(bin.resolve("scontrol"), "echo 'JobId=70 JOB_GRES=gpu:1'; echo 'JobId=7 " + fields + " '");

        Map<String, String> environment =
                step(Map.of("SLURM_JOB_ID", "7", "SLURM_GPUS", "6")).environment();

        assertThat(environment).doesNotContainKey("SLURM_GPUS");
        assertThat(environment.get("SLURM_GPUS_PER_SOCKET")).isEqualTo(perSocket);
        assertThat(environment.get("SLURM_GRES")).isEqualTo(perNode);
    }

    @Test
    void withoutScontrolTheVariablesDecide() throws IOException {
        assertThat(step(Map.of("SLURM_JOB_ID", "7", "SLURM_GPUS_PER_TASK", "a100:1"))
                        .environment())
                .containsKey("SLURM_GPUS_PER_SOCKET");
        assertThat(step(Map.of("SLURM_JOB_ID", "7", "SLURM_GPUS", "0")).environment())
                .doesNotContainKey("SLURM_GPUS_PER_SOCKET");
    }

    @Test
    void eachGroupThatHasATargetGetsItsPartOfOneStep() throws IOException {
        Step step = step(Map.of(
                "SLURM_JOB_ID",
                "8",
                "SLURM_JOB_ID_HET_GROUP_0",
                "7",
                "SLURM_JOB_ID_HET_GROUP_1",
                "8",
                "SLURM_JOB_ID_HET_GROUP_2",
                "9",
                "SLURM_JOB_NODELIST_HET_GROUP_0",
                "b",
                "SLURM_JOB_NODELIST_HET_GROUP_1",
                "c",
                "SLURM_JOB_NODELIST_HET_GROUP_2",
                "a,d"));

        assertThat(step.command())
                .containsSubsequence(
                        "--het-group=0", "--nodelist=b", "daemon", ":", "--het-group=2", "--nodelist=a", "daemon")
                .containsOnlyOnce(":");
        assertThat(step.environment()).containsEntry("SLURM_JOB_ID", "7");
    }

    @Test
    void onlySrunsReportOfATaskCountsAsAnExit() throws IOException {
        Step step = step(Map.of());
        assertThat(step.reportsExit())
                .accepts("srun: error: b: task 1: Killed", "srun: error: a: tasks 0-1: Exited with exit code 1")
                .rejects("srun: Job 7 step creation temporarily disabled, retrying");
    }
}
