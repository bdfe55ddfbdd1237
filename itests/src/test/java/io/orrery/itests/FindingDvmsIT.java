package io.orrery.itests;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Which DVM a command reaches, inside and outside schedulers' jobs. Here those jobs are only their variables. */
class FindingDvmsIT extends ShellTest {
    private static final String JAVA_CLIENT = "$DISTRIBUTION/libexec/orrery";

    /** With no Java to fall back on, only the C client can have found the DVM. */
    private static final String C_CLIENT = "ORRERY_JAVA_HOME=/nowhere orrery";

    private final List<String> jobs = new ArrayList<>();

    private String name() {
        return directory.getFileName().toString();
    }

    private void startIn(String job) throws Exception {
        environment.put("ORRERY_DVM", name());
        jobs.add(job);
        sh(job + " orrery dvm start --mca ras ^slurm").ok();
    }

    @AfterEach
    void stopThem() throws Exception {
        for (String job : jobs) {
            sh(job + " orrery dvm stop");
        }
    }

    private void assertReaches(String variables, String allocation) throws Exception {
        for (String client : List.of(C_CLIENT, JAVA_CLIENT)) {
            JsonNode status =
                    sh(variables + " " + client + " dvm status --json").json();
            assertThat(status.get("allocation").asText()).as(client).isEqualTo(allocation);
            assertThat(status.get("name").asText()).isEqualTo(name());
        }
    }

    @Test
    void eachSchedulersJobsHaveTheirOwn() throws Exception {
        Map<String, String> allocations = Map.of(
                "SLURM_JOB_ID=7", "slurm-7",
                "PBS_JOBID='7[1].server'", "pbs-7_1",
                "LSB_JOBID=7 LSB_JOBINDEX=0", "lsf-7",
                "LSB_JOBID=7 LSB_JOBINDEX=2", "lsf-7_2",
                "SGE_ROOT=/sge JOB_ID=7 SGE_TASK_ID=undefined", "sge-7");
        for (String job : allocations.keySet()) {
            startIn(job);
        }
        for (Map.Entry<String, String> job : allocations.entrySet()) {
            assertReaches(job.getKey(), job.getValue());
        }
        sh("orrery dvm stop")
                .failedWith(
                        1, "several DVMs", name() + "@lsf-7, " + name() + "@lsf-7_2, ", "ORRERY_DVM=" + name() + "@");
        assertReaches("SLURM_JOB_ID=7 ORRERY_DVM=$ORRERY_DVM@pbs-7_1", "pbs-7_1");
    }

    @Test
    void aJobUsesAnOutsidersDvmButNeverAnotherJobs() throws Exception {
        startIn("PBS_JOBID=1");
        assertReaches("JOB_ID=2", "pbs-1");
        sh("PBS_JOBID=2 orrery dvm stop").failedWith(1, "in this allocation, pbs-2", name() + "@pbs-1");
        sh("PBS_JOBID=1 orrery dvm start").failedWith(1, "already running");
        sh("ORRERY_DVM=$ORRERY_DVM@pbs-2 orrery dvm start").failedWith(1, "runs in none");

        startIn("");
        assertReaches("PBS_JOBID=2", "null");
        assertReaches("", "null");
        assertReaches("PBS_JOBID=1", "pbs-1");
        sh("ORRERY_DVM=$ORRERY_DVM@pbs-2 orrery ps").failedWith(1, "no DVM named '" + name() + "@pbs-2'");
    }

    @Test
    void aNameThatDoesNotFitIsRefused() throws Exception {
        sh("ORRERY_DVM=" + "n".repeat(64) + " PBS_JOBID=" + "1".repeat(30) + " orrery dvm start")
                .failedWith(1, "too long", "shorter by 8");
    }
}
