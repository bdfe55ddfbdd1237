package io.orrery.itests;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Ranks can save their state when Slurm signals them. This cluster's Slurm signals every descendant of a step. Most sites'
 * signal the daemons alone, which the tests do with kill.
 */
class SlurmSignalsIT extends ClusterTest {
    /** It notes each signal, and has saved its state when SIGURG comes. So it lives only while Orrery lets it. */
    private static final String RANK = """
            for name in USR1 TERM; do trap "echo $name >>got.$ORRERY_RANK" $name; done
            trap 'echo saved $ORRERY_RANK; touch saved.$ORRERY_RANK; exit 0' URG
            [ "$ORRERY_RANK" != "$DIES" ] || trap - USR1 TERM
            echo $ORRERY_DAEMON_PID >daemon.$ORRERY_RANK
            echo $$ >new.$ORRERY_RANK; mv new.$ORRERY_RANK pid.$ORRERY_RANK
            while :; do sleep 0.05; done 2>/dev/null
            """;

    private static final String DAEMONS = " $(sort -u daemon.*)";
    private static final String LAUNCHER = " $(cat launcher)";

    private List<Long> ranks = List.of();

    /** Starts a batch job of two ranks. Without a grace period, an ordinary ending would kill them at once. */
    private void submit(String nodes, String options) throws Exception {
        write("rank", RANK);
        write("job", """
                #!/bin/sh
                trap : USR1 TERM
                sh -c 'echo $$ >launcher; exec orrery run --bind-to none --mca odls_base_sigkill_timeout 0 --report-events events %s sh rank'
                echo $? >status.new; mv status.new status
                """.formatted(options));
        sh("sbatch --parsable -o out -e err -n2 " + nodes + " job >id").ok();
        ranks = rankPids(2);
    }

    private Result finish() throws Exception {
        await("the batch script ends", () -> Files.exists(directory.resolve("status")));
        return new Result(Integer.parseInt(text("status").strip()), text("out"), text("err"));
    }

    private String text(String name) throws IOException {
        return Files.exists(directory.resolve(name)) ? read(directory.resolve(name)) : "";
    }

    private void awaitSignal(int... receivers) throws Exception {
        for (int rank : receivers) {
            await("rank " + rank + " has a signal", () -> !text("got." + rank).isEmpty());
        }
    }

    @AfterEach
    void cancel() throws Exception {
        sh("scancel -Q --signal=KILL --full $(cat id); scancel -Q $(cat id)");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            -N2 | scancel -s USR1 $(cat id)                       | USR1 | 0
            -N2 | scancel -s TERM $(cat id)                       | TERM | 0
            -N2 | scancel -s USR1 --full $(cat id)                | USR1 | 0
            -N2 | scancel $(cat id)                               | TERM | 143
            -N1 | scancel $(cat id)                               | TERM | 143
            -N2 | kill -USR1 $(cat daemon.*)                      | USR1 | 0
            -N2 | kill -TERM $(cat daemon.*)                      | TERM | 0
            -N2 | kill -TERM $(cat launcher daemon.*)             | TERM | 143
            -N1 | kill -TERM $(cat launcher); kill $(cat launcher) | TERM | 143
            """)
    void eachRankGetsTheSignalOnceAndItsLastOutputArrives(String nodes, String sending, String signal, int status)
            throws Exception {
        submit(nodes, "");

        sh(sending).ok();
        awaitSignal(0, 1);
        // It goes behind any copy that is on its way.
        sh("kill -URG" + (status == 0 ? DAEMONS : LAUNCHER)).ok();

        Result result = finish();
        assertThat(result.out().lines()).containsExactlyInAnyOrder("saved 0", "saved 1");
        assertThat(List.of(text("got.0"), text("got.1"))).containsOnly(signal + "\n");
        assertThat(result.status()).as(result.err()).isEqualTo(status);
    }

    @ParameterizedTest
    @CsvSource({"scancel -s USR1 $(cat id), USR1, 138", "kill -TERM $(cat daemon.*), TERM, 143"})
    void aRankThatDiesOfTheSignalDoesNotEndOneThatSaves(String sending, String signal, int status) throws Exception {
        submit("-N2", "-x DIES=1");

        sh(sending).ok();
        awaitSignal(0);
        await("the head knows of the death", () -> text("events").contains("rank_ended"));
        sh("kill -URG" + LAUNCHER).ok();

        Result result = finish();
        result.failedWith(status, "rank 1 on n2", "SIG" + signal, "before that, the job got");
        assertThat(result.out()).isEqualTo("saved 0\n");
        assertThat(text("got.0")).isEqualTo(signal + "\n");
    }

    @Test
    void theKillAfterTheGracePeriodIsNotBlamedOnMemory() throws Exception {
        submit("-N2", "");
        sh("scancel -s TERM $(cat id)").ok();
        await("the launcher has heard", () -> text("err").contains("SIGTERM"));

        sh("scancel -s KILL $(cat id).0").ok();

        Result result = finish();
        assertThat(result.status()).isNotZero();
        assertThat(result.err())
                .contains("before that, the job got signal 15", "KillWait")
                .doesNotContain("memory");
        // Slurm kills the daemons' watchdogs too, and may come to the other node after the launcher has ended.
        await("the daemons have ended", () -> daemons("").isEmpty());
        sh("rm -rf tmp/orrery-*").ok();
    }

    @Test
    void ctrlCStillEndsRanksThatSave() throws Exception {
        submit("-N2", "");
        sh("kill -USR1" + DAEMONS).ok();
        awaitSignal(0, 1);

        sh("kill -INT" + LAUNCHER).ok();

        finish().failedWith(130, "SIGINT");
    }

    /** Under proctrack/cgroup, a batch script that dies of SIGTERM takes the launcher and its srun with it. */
    @Test
    void ranksFinishSavingAfterTheLauncherIsKilled() throws Exception {
        submit("-N2", "");
        sh("kill -TERM" + DAEMONS).ok();
        awaitSignal(0, 1);

        // The script must stay, or this cluster's Slurm would signal the ranks again.
        sh("kill -STOP $(ps -o ppid= -p" + LAUNCHER + "); kill -KILL" + LAUNCHER)
                .ok();
        // Nothing tells that a daemon has decided not to kill. If this is too short, the test only proves less.
        Thread.sleep(2500);
        sh("kill -URG $(cat pid.*)").ok();

        awaitGone(ranks);
        assertThat(List.of(directory.resolve("saved.0"), directory.resolve("saved.1")))
                .allMatch(Files::exists);
        await("the daemons end by themselves", () -> daemons("").isEmpty());
    }
}
