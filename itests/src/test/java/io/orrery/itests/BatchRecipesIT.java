package io.orrery.itests;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The scripts of docs/batch.md work as they are printed. */
class BatchRecipesIT extends ClusterTest {
    /** Writes the recipe that has this job name to the file {@code job}. */
    private void writeRecipe(String name) throws IOException {
        List<String> recipes = Manual.examples("docs/batch.md", "bash").stream()
                .filter(script -> script.contains("--job-name=" + name + "\n"))
                .toList();
        assertThat(recipes).hasSize(1);
        write("job", recipes.get(0));
    }

    @Test
    void hybridRanksGetTheirThreads() throws Exception {
        Needs.programs("mpicc.openmpi");
        sh("mpicc.openmpi -fopenmp $RESOURCES/hybrid.c -o app").ok();
        writeRecipe("hybrid");

        assertThat(sh("$RESOURCES/sbatch-wait -o out -e err job; status=$?; cat out; cat err >&2; exit $status")
                        .sortedLines())
                .containsExactly(
                        "0 of 4 on n1: 4 threads",
                        "1 of 4 on n1: 4 threads",
                        "2 of 4 on n2: 4 threads",
                        "3 of 4 on n2: 4 threads");
    }

    @Test
    void eachRankGetsOneOfItsNodesGpus() throws Exception {
        write("app", "#!/bin/sh\necho $(hostname) $CUDA_VISIBLE_DEVICES\n");
        writeRecipe("gpus");
        assertThat(
                        sh("chmod +x app; $RESOURCES/sbatch-wait -o out -e err job; status=$?; cat out; cat err >&2; exit $status")
                                .sortedLines())
                .containsExactly("n1 0", "n1 1", "n2 0", "n2 1");
    }

    @Test
    void aTorchProgramNeedsNoWrapper() throws Exception {
        Path programs = Needs.conda("pytorch").resolve("bin");
        write("train.py", """
      import socket, torch, torch.distributed as dist
      dist.init_process_group("gloo")
      total = torch.tensor([dist.get_rank() + 1])
      dist.all_reduce(total)
      print(socket.gethostname(), total.item(), flush=True)
      dist.destroy_process_group()
      """);
        writeRecipe("torch");
        assertThat(sh("PATH=" + programs
                                + ":$PATH $RESOURCES/sbatch-wait -o out -e err job; status=$?; cat out; cat err >&2; exit $status")
                        .sortedLines())
                .containsExactly("n1 3", "n2 3");
    }

    @Test
    void aSweepGoesOnInItsNextAllocation() throws Exception {
        write("inputs", "a\nb c\nslow\nd\n");
        write("simulate", "#!/bin/sh\n[ \"$1\" != slow ] || [ -e go ] || exec sleep 100\necho \"$1\" >>finished\n");
        writeRecipe("sweep");
        sh("chmod +x simulate; touch sweep.journal; sbatch --parsable -o out job >id")
                .ok();
        await(
                "three tasks end",
                () -> sh("grep -c task_succeeded sweep.journal").out().equals("3\n"));
        sh("scancel $(cat id)").ok();
        await("the job ends", () -> sh("squeue -h -j $(cat id)").out().isEmpty());

        assertThat(sh("touch go; $RESOURCES/sbatch-wait -o out job; status=$?; cat out >&2; cat finished; exit $status")
                        .sortedLines())
                .containsExactly("a", "b c", "d", "slow");
    }

    /** Slurm sends the warning at its next look at time limits, within 30 s. Where it goes is as for scancel. */
    @ParameterizedTest
    @CsvSource({"-N2, scancel -s USR1", "-N1, scancel -s USR1", "-N2, scancel"})
    void mpiRanksSaveAndFinalize(String nodes, String sending) throws Exception {
        Mpi.OPEN_MPI_4.build(this, "saver.c");
        writeRecipe("saving");
        sh("sbatch --parsable -o out -e err -n2 --ntasks-per-node=" + (nodes.equals("-N1") ? "2 " : "1 ") + nodes
                        + " job >id")
                .ok();
        await("the ranks run", () -> Files.exists(directory.resolve("running")));

        sh(sending + " $(cat id)").ok();

        await("the job ends", () -> sh("squeue -h -j $(cat id)").out().isEmpty());
        assertThat(read(directory.resolve("out")).lines())
                .as(read(directory.resolve("err")))
                .containsExactlyInAnyOrder("0 saved", "1 saved");
    }
}
