package io.orrery.itests;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A job that is stuck says who waits for whom. */
class HangIT extends ShellTest {
    private static final String LATE_ONES = " : -n 1 sh -c 'kill -STOP $$' : -n 2 sleep 100";

    @ParameterizedTest
    @EnumSource
    void psNamesThoseWhoWaitAndThoseWhoHaveNotCome(Mpi mpi) throws Exception {
        mpi.build(this, "world.c");
        startDvm("--host localhost:8");
        sh("orrery submit --detach -n 2 ./app" + LATE_ONES).ok();
        // MPICH 5 first waits for its neighbours in shared memory.
        String operation = mpi == Mpi.MPICH_5 ? "" : " PMI";
        await("both wait", () -> sh("orrery ps --why 1").ok().contains("ranks 0-1 wait in" + operation));
        await(
                "the others are idle",
                () -> sh("orrery ps --why 1").ok().matches("(?s)(?=.*: stopped).*3-4 on \\S+: sleeping.*"));
        assertThat(sh("orrery ps --why 1").ok())
                .containsPattern("rank 2 on \\S+: stopped, never spoke PMI")
                .containsPattern("ranks 3-4 on \\S+: sleeping, never spoke PMI");
    }

    @Test
    void aLongWaitGetsOneWarningAndTheTimeoutExplainsItself() throws Exception {
        Result result = run(
                "--timeout 5 --mca orte_wireup_warning_time 1 -n 1 bash -c 'echo cmd=init pmi_version=1 >&3; echo cmd=barrier_in >&3; sleep 100'"
                        + LATE_ONES);
        result.failedWith(110, "cause: rank 0 waits in PMI barrier 1");
        assertThat(result.err()).containsOnlyOnce("has waited long");
    }

    @Test
    void javaRanksFencesAreExplainedToo() throws Exception {
        startDvm("--host localhost:8");
        sh("orrery submit --detach -n 1 orrery probe" + LATE_ONES).ok();
        await("it waits", () -> sh("orrery ps --why 1").ok().contains("rank 0 waits in fence 1, for"));
    }

    @Test
    void aJobThatIsNotInItsWireUpSaysWhatItsRanksDo() throws Exception {
        run("--timeout 5 -n 1 sh -c 'while :; do :; done' : -n 2 sleep 100")
                .failedWith(110, "rank 0 on", "running", "ranks 1-2 on", "sleeping");
    }
}
