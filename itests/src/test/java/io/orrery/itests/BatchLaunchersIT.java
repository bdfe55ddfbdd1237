package io.orrery.itests;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Daemons under PBS, LSF and PALS, whose tools are strict stand-ins, and the fall back to ssh. */
class BatchLaunchersIT extends ClusterTest {
    private static final String PBS_JOB =
            "PBS_HOME=$PWD/spool PBS_JOBID=7.head PBS_ENVIRONMENT=PBS_BATCH PBS_NODENUM=0 PBS_TASKNUM=1"
                    + " PBS_NODEFILE=$PWD/spool/aux/7.head ";
    private static final String LSF_JOB = "LSB_JOBID=7 LSB_MCPU_HOSTS='n2 2 n1 1 n3 1' ";

    /** In the last, the mpiexec of Orrery and that of the system come first. */
    private static final Map<String, String> JOB_OF_TOOL = Map.of(
            "pbs_tmrsh", PBS_JOB + "PATH=$PATH:$RESOURCES/torque:$RESOURCES/pbs ",
            "pbsdsh", PBS_JOB + "PATH=$PATH:$RESOURCES/torque ",
            "blaunch", LSF_JOB + "LSF_BINDIR=$RESOURCES/lsf ",
            "mpiexec", PBS_JOB + "PALS_MEM_BIND=local PATH=$DISTRIBUTION/compat:$PATH:$RESOURCES/cray/pals/1.8/bin ");

    private static final String REPORT = " sh -c 'echo $ORRERY_RANK $(hostname) $CUDA_VISIBLE_DEVICES'";

    @BeforeEach
    void allocate() throws IOException {
        write("spool/aux/7.head", "n2\nn2\nn1\nn3\n");
        environment.put("CUDA_VISIBLE_DEVICES", "gpu-head");
    }

    @ParameterizedTest
    @ValueSource(strings = {"pbs_tmrsh", "pbsdsh", "blaunch", "mpiexec"})
    void ranksDescendFromTheSchedulersTasks(String tool) throws Exception {
        Result result = sh(JOB_OF_TOOL.get(tool) + "orrery run --bind-to none" + REPORT);
        assertThat(result.sortedLines()).containsExactly("0 n2 gpu-n2", "1 n2 gpu-n2", "2 n1 gpu-n1", "3 n3 gpu-n3");
        assertThat(result.err()).isEmpty();
        assertThat(directory).isDirectoryNotContaining("glob:**/.orrery-ticket*");
    }

    @ParameterizedTest
    @ValueSource(strings = {"pbs_tmrsh", "pbsdsh", "blaunch", "mpiexec"})
    void aDaemonThatCannotStartIsReportedWithItsTool(String tool) throws Exception {
        sh(JOB_OF_TOOL.get(tool) + "orrery run --host n3 --prefix /nowhere true")
                .failedWith(1, "cannot start a daemon on n3", tool + " exited");
    }

    @Test
    void aNodeFileThatAScriptHasCutStillLeadsToItsHosts() throws Exception {
        write("part", "n3\n");
        assertThat(sh(JOB_OF_TOOL.get("pbs_tmrsh")
                                + "PBS_NODEFILE=part orrery run sh -c 'echo $(hostname) $PBS_NODENUM'")
                        .ok())
                .isEqualTo("n3 3\n");
    }

    @Test
    void aKilledDaemonDoesNotEndTheLsfJob() throws Exception {
        Running run = start(JOB_OF_TOOL.get("blaunch") + "exec orrery run --host n1 sh -c '" + SLEEP + "'");
        rankPids(1);
        ProcessHandle.of(daemons("n1").get(0)).orElseThrow().destroyForcibly();
        run.finish().failedWith(1, "n1");
        assertThat(directory.resolve("job-killed")).doesNotExist();
    }

    @Test
    void aFallBackToSshWarnsOnceAndSaysWhy() throws Exception {
        Result pbs = sh(PBS_JOB + "orrery run --mca routed_radix 1 --bind-to none hostname");
        assertThat(pbs.sortedLines()).containsExactly("n1", "n2", "n2", "n3");
        assertThat(pbs.err()).hasLineCount(1).contains("warning", "through ssh", "no pbs_tmrsh or pbsdsh is on PATH");
        assertThat(sh(LSF_JOB + "orrery run --mca plm ^alps -n 1 true").err()).contains("plm lsf declined: blaunch");
        assertThat(sh("SLURM_JOB_ID=7 SLURM_JOB_NODELIST=n1 SLURM_TASKS_PER_NODE=1 PATH=/nowhere"
                                + " $DISTRIBUTION/bin/orrery run --mca plm_rsh_agent /usr/bin/ssh /bin/true")
                        .err())
                .contains("plm slurm declined: srun is not on PATH");
    }

    @ParameterizedTest
    @ValueSource(strings = {"plm rsh", "plm ^lsf", "plm_rsh_priority 99 --mca plm_lsf_blaunch true"})
    void whoeverChoosesSshIsNotWarned(String choice) throws Exception {
        assertThat(sh(LSF_JOB + "orrery run --mca " + choice + " -n 1 hostname"))
                .isEqualTo(new Result(0, "n2\n", ""));
    }
}
