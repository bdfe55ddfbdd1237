package io.orrery.itests;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What ranks ask of libpmix's server beyond the wire-up: logs, groups, queries, events and job control. */
class PmixServicesIT extends ShellTest {
    /** Builds {@code ./calls}, which finds its libpmix by LD_LIBRARY_PATH. */
    static void buildCalls(ShellTest test) throws Exception {
        build(test, "calls");
    }

    static void build(ShellTest test, String name) throws Exception {
        Needs.programs("pkg-config");
        test.sh("cc $RESOURCES/pmix-" + name + ".c -o " + name + " $(pkg-config --cflags pmix) -lpmix")
                .ok();
    }

    @Test
    void aToolIsTurnedAwayAtOnce() throws Exception {
        build(this, "tool");
        assertThat(run("-n 1 -x TMPDIR=$PWD ./tool").ok()).isEqualTo("refused\n");
    }

    @Test
    void aJobGoesOnWhenItHasKilledItsChild() throws Exception {
        build(this, "control");
        assertThat(run("-n 1 ./control kill child").ok().lines())
                .containsExactly("pmix.jctrl.pause 0", "pmix.jctrl.resume 0", "pmix.jctrl.kill 0", "rank 0 goes on");
    }

    @ParameterizedTest
    @EnumSource(names = {"OPEN_MPI_4", "OPEN_MPI_5"})
    void anErrorIsShownOnceInEachJobWithACount(Mpi mpi) throws Exception {
        mpi.build(this, "bad-send.c");
        startDvm("--host localhost:2 --bind-to none");

        // The jobs share a server, which must not take the second's text for a repeat.
        for (int job = 0; job < 2; job++) {
            Result result = sh("orrery submit --mca odls_base_sigkill_timeout 60 -n 2 ./app");
            assertThat(result.status()).isNotZero();
            assertThat(result.err())
                    .containsOnlyOnce("MPI_ERR_RANK")
                    .containsOnlyOnce("1 more rank gave the message \"An error occurred in MPI_Send\"");
        }
    }

    @Test
    void libpmix6ServesItsClients() throws Exception {
        buildCalls(this);

        assertThat(run("-x LD_LIBRARY_PATH=" + Needs.conda("libpmix") + "/lib -n 2 --pset all ./calls")
                        .ok())
                .isEqualTo("ok\nok\n");
    }
}
