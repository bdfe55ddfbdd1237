package io.orrery.itests;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ClusterPmixIT extends ClusterTest {
    @Test
    void pmixCallsReachAcrossNodes() throws Exception {
        PmixServicesIT.buildCalls(this);

        assertThat(sh("orrery run --host localhost:1,n1:1,n2:1,n3:2 --bind-to none -n 3 --pset all ./calls")
                        .ok())
                .isEqualTo("ok\nok\nok\n");
    }

    @Test
    void aRankPausesResumesAndTerminatesOneOnAnotherNode() throws Exception {
        PmixServicesIT.build(this, "control");
        assertThat(sh("orrery run --host localhost:1,n1:1 --bind-to none -n 2 ./control terminate")
                        .ok()
                        .lines())
                .containsExactly("pmix.jctrl.pause 0", "pmix.jctrl.resume 0", "pmix.jctrl.term 0", "rank 0 goes on");
    }

    @Test
    void someRanksOfASessionMakeACommunicatorWithoutTheOthers() throws Exception {
        Mpi.OPEN_MPI_5.build(this, "sessions.c");

        assertThat(sh("orrery run --host n1:3,n2:2 --bind-to none -n 5 ./app").ok())
                .isEqualTo("even 6\n");
    }
}
