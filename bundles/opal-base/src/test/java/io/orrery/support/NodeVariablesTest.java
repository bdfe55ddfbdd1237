package io.orrery.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class NodeVariablesTest {
    @Test
    void whatDescribesAHostComesFromThatHost() {
        var launcher = Map.of(
                "A",
                "1",
                "HOME",
                "/mine",
                "HOSTNAME",
                "login",
                "SSH_TTY",
                "t",
                "CUDA_VISIBLE_DEVICES",
                "0",
                "SLURM_JOB_ID",
                "7");
        var own = Map.of("A", "2", "HOME", "/theirs", "CUDA_VISIBLE_DEVICES", "1,2");
        var variables = new NodeVariables("", List.of());
        assertThat(variables.forThisNode(launcher, own, "n1", false))
                .isEqualTo(Map.of(
                        "A",
                        "1",
                        "HOME",
                        "/mine",
                        "HOSTNAME",
                        "n1",
                        "CUDA_VISIBLE_DEVICES",
                        "1,2",
                        "SLURM_JOB_ID",
                        "7"));
        assertThat(variables.forThisNode(launcher, own, "n1", true)).containsEntry("HOME", "/theirs");
    }

    @Test
    void theSiteAndTheLauncherAddNamesAndPrefixes() {
        var variables = new NodeVariables("SCRATCH, NIC_*", List.of("TASK", "RAIL*"));
        var launcher = Map.of("SCRATCH", "a", "SCRATCH2", "a", "NIC_0", "a", "TASK", "a", "RAIL1", "a");
        var own = Map.of("SCRATCH", "b", "SCRATCH2", "b", "NIC_1", "b", "RAIL1", "b");
        assertThat(variables.forThisNode(launcher, own, "n1", false))
                .isEqualTo(Map.of("SCRATCH", "b", "SCRATCH2", "a", "NIC_1", "b", "RAIL1", "b"));
    }

    @Test
    void whatSlurmGaveOneNodeStaysThereAndWhatTheJobAskedForTravels() {
        var launcher = Map.of(
                "HIP_VISIBLE_DEVICES",
                "0",
                "SLURM_JOB_GPUS",
                "0",
                "SLURM_STEP_GPUS",
                "0",
                "SLURM_GPUS_ON_NODE",
                "1",
                "FI_CXI_COLL_JOB_ID",
                "7",
                "FI_CXI_HWCOLL_MIN_NODES",
                "4",
                "SLURM_GPUS",
                "6",
                "FI_CXI_RX_MATCH_MODE",
                "hybrid");
        assertThat(new NodeVariables("", List.of()).without(launcher))
                .containsOnlyKeys("SLURM_GPUS", "FI_CXI_RX_MATCH_MODE");
    }

    @Test
    void aStarStandsOnlyAtTheEndOfAName() {
        for (String list : List.of("*", "A,*_B", "A=1")) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> NodeVariables.OF_THE_SITE.type().parse(list));
        }
    }
}
