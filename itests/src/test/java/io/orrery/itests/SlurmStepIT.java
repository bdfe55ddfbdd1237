package io.orrery.itests;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Objects;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The step that Orrery's daemons run in: who is in it, and what it holds. */
class SlurmStepIT extends ClusterTest {
    /** Prints a rank's host, and the step that its daemon is a task of. */
    private static final String STEP =
            " sh -c 'echo $(hostname) $(tr \"\\0\" \"\\n\" </proc/$ORRERY_DAEMON_PID/environ | grep ^SLURM_STEP_ID=)'";

    private static final String GPUS = " --bind-to none sh -c 'echo $(hostname) $CUDA_VISIBLE_DEVICES'";

    private List<String> batch(String options, String script) throws Exception {
        write("job", "#!/bin/bash -e\n" + script + "\n");
        return sh("$RESOURCES/sbatch-wait -o out -e err " + options
                        + " job; status=$?; cat out; cat err >&2; exit $status")
                .sortedLines();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            -N2 |                                     | n1 SLURM_STEP_ID=0,n2 SLURM_STEP_ID=0
            -N2 | --mca ras_base_launch_orted_on_hn 0 | n1,n2 SLURM_STEP_ID=0
            -N2 | --nolocal                           | n2 SLURM_STEP_ID=0
            -N2 | -n 1                                | n1
            -N1 | --mca ras_base_launch_orted_on_hn 1 | n1 SLURM_STEP_ID=0
            """)
    void ranksOnSeveralNodesDescendFromOneStep(String nodes, String options, String lines) throws Exception {
        assertThat(batch(nodes, "orrery run " + Objects.toString(options, "") + STEP))
                .containsExactly(lines.split(","));
    }

    @Test
    void aDvmsRanksAreInTheStepAndGetInput() throws Exception {
        assertThat(batch(
                        "-N2",
                        "orrery dvm start; trap 'orrery dvm stop >&2' EXIT\norrery submit" + STEP
                                + "\necho input | orrery submit cat"))
                .containsExactly("input", "n1 SLURM_STEP_ID=0", "n2 SLURM_STEP_ID=0");
    }

    @Test
    void anyLauncherCanBeMadeToStartADaemonBesideTheHead() throws Exception {
        assertThat(
                        sh("echo input | orrery run --mca ras_base_launch_orted_on_hn 1 -n 1 sh -c 'cat; echo ${SSH_CONNECTION:+ssh}'")
                                .ok())
                .isEqualTo("input\nssh\n");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            -n3 --gpus-per-task=1                         |           | n1 0,1;n1 0,1;n2 0
            --ntasks-per-node=1 --gpus=6 --cpus-per-gpu=2 |           | n1 0,1,2,3;n2 0,1
            --ntasks-per-node=1 --gpus=6                  | --nolocal | n2 0,1
            -n8 --ntasks-per-gpu=2                        | -N 1      | n1 0,1,2;n2 0
            --gres=gpu:3                                  |           | n1 0,1,2;n2 0,1,2
            """)
    void daemonsHoldAllTheGpusOfTheirNode(String request, String options, String lines) throws Exception {
        assertThat(batch("-N2 " + request, "orrery run " + Objects.toString(options, "") + GPUS))
                .containsExactly(lines.split(";"));
    }

    @Test
    void inheritedOptionsOfSrunNeitherStopNorShrinkTheStep() throws Exception {
        assertThat(batch("-N2 --ntasks-per-node=2 -c3", """
                export SLURM_MEM_PER_CPU=1 SLURM_MEM_PER_NODE=1 SLURM_CONSTRAINT=absent SLURM_GRES=gpu:1 SLURM_EXACT=1
                export SRUN_CPUS_PER_TASK=3 SLURM_STDINMODE=none SLURM_MPI_TYPE=absent SLURM_DISTRIBUTION=arbitrary
                orrery run -N 1 --bind-to none printenv SLURM_CPUS_ON_NODE""")).containsExactly("6", "6");
    }

    @Test
    void aHeterogeneousBatchJobUsesEveryGroupWithItsOwnGpus() throws Exception {
        runCold();
        assertThat(batch(
                        "-N1 -n1 : -N2 -n3 --gpus-per-task=1",
                        "orrery run" + GPUS + "; orrery run --host n2,n3 -N 1" + STEP))
                .containsExactly("n1", "n2 0,1", "n2 0,1", "n2 SLURM_STEP_ID=1", "n3 0", "n3 SLURM_STEP_ID=1");
    }

    @Test
    void eachGroupOfAnAllocationHasItsOwnCpusPerTask() throws Exception {
        Needs.programs("lstopo-no-graphics");
        write("job", "orrery run --bind-to none hostname; orrery plan --topology node.xml --json true >plan");

        assertThat(
                        sh("lstopo-no-graphics -i 'package:1 core:8 pu:1' node.xml; salloc -Q -N1 -n1 : -N1 -n2 -c4 bash -e job")
                                .sortedLines())
                .containsExactly("n1", "n2", "n2");
        assertThat(sh("cat plan").json().get("ranks").findValuesAsText("cpus")).containsExactly("0", "0-3", "4-7");
    }
}
