package io.orrery.itests;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Jobs on one host that go on when a rank dies. {@code -Dulfm.kills=N} kills more. */
class FaultToleranceIT extends ShellTest {
    private static final int KILLS = Integer.getInteger("ulfm.kills", 3);

    @ParameterizedTest
    @ValueSource(strings = {"shrink", "respawn"})
    void openMpiSurvivesKillsAtRandomMoments(String mode) throws Exception {
        Mpi.OPEN_MPI_5.build(this, "ulfm.c");
        environment.putAll(Map.of("OMPI_MCA_btl_tcp_if_include", "lo", "OMPI_MCA_btl", "self,sm,tcp"));

        // With no slot to spare, a replacement must get the dead rank's.
        String jobs = start("$RESOURCES/kill-ranks " + KILLS + " " + mode + " orrery run --host localhost:5")
                .finish(PATIENCE.multipliedBy(KILLS))
                .ok();

        assertThat(jobs.lines()).as(sh("cat failed.*").out()).isNotEmpty().allMatch(line -> line.endsWith(" ok"));
        assertThat(read(directory.resolve("err"))).contains("died of signal 9", "the job goes on without it");
    }

    @Test
    void withoutAutoCleanupSurvivorsGetASignalAndTheListOfTheDead() throws Exception {
        Result result = sh("$DISTRIBUTION/compat/mpiexec -disable-auto-cleanup -n 4 $RESOURCES/pmi-survivor");

        assertThat(result.out().lines()).containsExactly("value=3,1", "value=3,1");
        assertThat(result.status()).as(result.err()).isEqualTo(137 | 2);
    }
}
