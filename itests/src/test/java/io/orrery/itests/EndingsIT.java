package io.orrery.itests;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Every way that a job ends: the status, the message, and what is left. */
class EndingsIT extends ShellTest {
    @ParameterizedTest
    @CsvSource({
        "exit 3,3,exited with status 3",
        "kill -SEGV $$,139,SIGSEGV",
        "echo cmd=abort exitcode=256 >&3,1,aborted",
        "echo cmd=abort exitcode=0 >&3,0,aborted",
        "echo junk >&3,1,bad PMI message",
        "head -c 999999 /dev/zero >&3,1,limit of 8192"
    })
    void theFirstFailureDecides(String fault, int status, String cause) throws Exception {
        run("-n 3 sh -c 'if [ $ORRERY_RANK = 1 ]; then " + fault + "; fi; sleep 100'")
                .failedWith(status, "rank 1 on ", cause);
    }

    @ParameterizedTest
    @CsvSource({"INT,130", "TERM,143", "HUP,129"})
    void aSignalEndsEvenStubbornRanks(String signal, int status) throws Exception {
        Running job = start("exec orrery run --oversubscribe -n 2 sh -c 'trap \"\" TERM; " + SLEEP + "'");
        List<Long> pids = rankPids(2);
        job.signal(signal);
        job.finish().failedWith(status, "SIG" + signal);
        assertThat(pids).noneMatch(ShellTest::isAlive);
    }

    @Test
    void aSecondSignalSkipsTheGracePeriod() throws Exception {
        Running job = start(
                "exec orrery run -n 1 --mca odls_base_sigkill_timeout 1000 sh -c 'trap \"touch termed\" TERM; echo $$ >new; mv new pid.0; while :; do sleep 0.1; done'");
        rankPids(1);
        job.signal("INT");
        await("SIGTERM arrives", () -> Files.exists(directory.resolve("termed")));
        job.signal("INT");
        assertThat(job.finish().status()).isEqualTo(130);
    }

    @Test
    void theGracePeriodEndsWhenTheRanksAreGone() throws Exception {
        run("-n 2 --mca odls_base_sigkill_timeout 1000 sh -c 'if [ $ORRERY_RANK = 0 ]; then sleep 500 & touch up; wait; fi; until [ -e up ]; do sleep 0.05; done; exit 4'")
                .failedWith(4, "rank 1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"USR1", "USR2"})
    void userSignalsReachTheRanks(String signal) throws Exception {
        Running job = start("exec orrery run -n 1 sh -c 'trap \"echo got; exit 0\" " + signal
                + "; echo $$ >new; mv new pid.0; while :; do sleep 0.1; done'");
        rankPids(1);
        job.signal(signal);
        assertThat(job.finish().ok()).isEqualTo("got\n");
    }

    @Test
    void aKilledLauncherLeavesNoRankEvenWhileItStartsThem() throws Exception {
        String mark = "MARK=" + UUID.randomUUID();
        Running job = start("exec orrery run --oversubscribe -n 900 -x " + mark + " sh -c 'sleep 100 & " + SLEEP + "'");
        rankPids(2);
        job.process().destroyForcibly();
        await(
                "no rank is left",
                () -> sh("grep -lszx " + mark + " /proc/[0-9]*/environ").out().isEmpty());
    }

    @Test
    void leftoversFinishWritingAndAreThenEnded() throws Exception {
        assertThat(run("-n 1 --mca odls_base_sigkill_timeout 60 sh -c"
                                + " '(while grep -qsv \") Z \" /proc/$$/stat; do sleep 0.01; done; echo late) &'")
                        .ok())
                .isEqualTo("late\n");
        assertThat(isAlive(Long.parseLong(
                        run("-n 1 sh -c 'sleep 100 & echo $!'").ok().strip())))
                .isFalse();
    }

    @Test
    void aChildInItsOwnSessionIsLeftAlone() throws Exception {
        write("daemon", SLEEP);
        run("-n 1 sh -c 'setsid sh daemon & until [ -e pid.0 ]; do sleep 0.05; done'")
                .ok();
        assertThat(rankPids(1)).allMatch(ShellTest::isAlive);
    }

    @Test
    void aThousandRanksNeedNoMoreThreadsThanFour() throws Exception {
        var counts = new ArrayList<String>();
        for (int ranks : List.of(4, 1000)) {
            Running job = start(
                    "rm -f pid.*; exec orrery run --oversubscribe -n " + ranks + " sh -c 'echo x; " + SLEEP + "'");
            await("all have started", () -> read(job.out()).length() == 2 * ranks);
            counts.add(sh("cat /proc/" + job.process().pid() + "/task/*/comm | grep ^orrery | sort")
                    .ok());
            job.signal("TERM");
            job.finish();
        }
        assertThat(counts.get(1)).isEqualTo(counts.get(0));
    }
}
