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
        assertThat(step.environment()).containsOnlyKeys("PATH", "SLURM_JOB_ID", "V");
    }

    @Test
    void onlySrunsReportOfATaskCountsAsAnExit() throws IOException {
        Step step = step(Map.of());
        assertThat(step.reportsExit())
                .accepts("srun: error: b: task 1: Killed", "srun: error: a: tasks 0-1: Exited with exit code 1")
                .rejects("srun: Job 7 step creation temporarily disabled, retrying");
    }
}
