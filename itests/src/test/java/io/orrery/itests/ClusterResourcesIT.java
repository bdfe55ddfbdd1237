package io.orrery.itests;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

/** What ranks are given on several hosts. */
class ClusterResourcesIT extends ClusterTest {
    @Test
    void anExportedListOfGpusIsEachNodesOutsideAnAllocation() throws Exception {
        environment.put("CUDA_VISIBLE_DEVICES", "1,3");
        String show = " --bind-to none sh -c 'echo $(hostname) $CUDA_VISIBLE_DEVICES'";
        assertThat(sh("orrery run --host head,n1" + show).sortedLines()).containsExactly("head 1,3", "n1 1,3");
        assertThat(sh("orrery run --host n1:8,n2:8 --gpus-per-rank 1" + show).sortedLines())
                .containsExactly("n1 1", "n1 3", "n2 1", "n2 3");
        assertThat(sh("orrery run --host n1 --mem-bind interleave grep stack /proc/self/numa_maps")
                        .ok())
                .contains(" interleave:");
    }

    @Test
    void ranksGetOtherLaunchersVariables() throws Exception {
        List<String> lines = sh("""
            orrery run --host localhost:1,n1:2 --bind-to none --rank-env torch --rank-env slurm sh -c 'echo $RANK/$WORLD_SIZE $LOCAL_RANK/$LOCAL_WORLD_SIZE $GROUP_RANK \\
                $SLURM_PROCID/$SLURM_NTASKS $SLURM_LOCALID $SLURM_NODEID $ORRERY_NODE_INDEX/$ORRERY_NODES $ORRERY_FIRST_HOST $MASTER_ADDR:$MASTER_PORT'""").sortedLines();
        String master = " head head:" + Integer.parseInt(lines.get(0).split(":")[1]);
        assertThat(lines)
                .containsExactly(
                        "0/3 0/1 0 0/3 0 0 0/2" + master,
                        "1/3 0/2 1 1/3 0 1 1/2" + master,
                        "2/3 1/2 1 2/3 1 1 1/2" + master);
    }
}
