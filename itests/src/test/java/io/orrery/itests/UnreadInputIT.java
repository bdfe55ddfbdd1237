package io.orrery.itests;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a job does not read of its input is left for the next command, wherever its rank runs. */
class UnreadInputIT extends ClusterTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "orrery run -n 1",
                "orrery run -n 1 --host n1",
                "orrery submit -n 1 --host head",
                "orrery submit -n 1 --host n1"
            })
    void aFileKeepsWhatTheRankHasNotRead(String launcher) throws Exception {
        if (launcher.contains("submit")) {
            startDvm("--host head,n1");
        }
        // Longer than all that can be on its way to a rank.
        assertThat(sh("""
                        seq 200000 >list
                        { read x; %1$s echo $x; %1$s sh -c 'read y; echo $y'; read x; echo $x
                          %1$s dd bs=1 count=4 status=none; %1$s wc -l; wc -l; } <list""".formatted(launcher)).ok()).isEqualTo("1\n2\n3\n4\n5\n199995\n0\n");
    }

    @Test
    void soDoesAPipeIfTheRankIsLocal() throws Exception {
        assertThat(
                        sh("printf 'a\\nb\\n' | while read x; do $DISTRIBUTION/compat/mpirun -n 2 --oversubscribe echo $x; done")
                                .ok())
                .isEqualTo("a\na\nb\nb\n");
    }

    @ParameterizedTest
    @ValueSource(strings = {"head", "n1"})
    void aRestartedRankReadsOn(String host) throws Exception {
        assertThat(sh("printf 'a\\nb\\nc\\n' >list; { orrery run -q --host " + host
                                + " --enable-recovery --max-restarts 1 sh -c 'read x; echo $x; [ $x = b ] || kill -9 $$'; cat; } <list")
                        .ok())
                .isEqualTo("a\nb\nc\n");
    }
}
