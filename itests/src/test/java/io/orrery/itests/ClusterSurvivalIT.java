package io.orrery.itests;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class ClusterSurvivalIT extends ClusterTest {
    private Running job;

    @Test
    void openMpiReplacesARankAndThenAWholeNode() throws Exception {
        Mpi.OPEN_MPI_5.build(this, "ulfm.c");
        job = start("orrery run --with-ft ulfm --mca btl self,tcp --host n2:1,n1:2,n3:2 -n 4 ./app respawn");

        // It is alone on its node, for which the head must then stand in.
        String victim = ranksOfRound(0).get(0);
        assertThat(victim).startsWith("n2:");
        ProcessHandle.of(Long.parseLong(victim.substring(3))).orElseThrow().destroyForcibly();
        assertThat(ranksOfRound(1)).hasSize(4).doesNotContain(victim);

        ProcessHandle.of(daemons("n2").get(0)).orElseThrow().destroyForcibly();

        assertThat(ranksOfRound(2)).hasSize(4).noneMatch(rank -> rank.startsWith("n2:"));

        write("stop", "");
        Result result = job.finish();
        assertThat(result.ok()).endsWith("4 finished\n");
        assertThat(result.err()).contains("lost the daemon on n2", "the job goes on without rank 0 of the spawned job");
    }

    @Test
    void pmiBarriersPassNodesWhoseRanksAreDead() throws Exception {
        Result result = sh(
                "$DISTRIBUTION/compat/mpiexec -disable-auto-cleanup -hosts n1,n2 -ppn 1 -n 4 $RESOURCES/pmi-survivor");

        assertThat(result.out().lines()).containsExactly("value=3,1", "value=3,1");
        assertThat(result.status()).as(result.err()).isEqualTo(137 | 2);
    }

    /** Returns each rank's host and pid. */
    private List<String> ranksOfRound(int round) throws Exception {
        String start = "round " + round + ": ";
        await(
                start + "appears",
                () -> read(job.out()).contains(start) || !job.process().isAlive());
        assertThat(read(job.out())).as(read(job.err())).contains(start);
        return List.of(read(job.out()).split(start)[1].split("\n")[0].split(" "));
    }
}
