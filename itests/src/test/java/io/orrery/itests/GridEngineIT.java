package io.orrery.itests;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Batch jobs of Debian's real Grid Engine, on the hosts n1 to n3. */
class GridEngineIT extends ClusterTest {

    /** Prints whether a process descends from Grid Engine's shepherd or from sshd. */
    private static final String ANCESTOR = """
            pid=$$
            until case $(cat /proc/$pid/comm) in sge_shepherd | sshd) ;; *) false ;; esac; do
                pid=$(sed -n 's/^PPid:\\t//p' /proc/$pid/status)
                [ "$pid" -gt 1 ] || exit
            done
            echo $(hostname) $(cat /proc/$pid/comm)
            """;

    @TempDir
    static Path root;

    @BeforeAll
    static void startGridEngine() throws Exception {
        Needs.system("gridengine");
        assertThat(tool(RESOURCES.resolve("gridengine").toString(), root.toString(), "n1", "n2", "n3"))
                .isZero();
    }

    private Running submit(String options, String script) throws IOException {
        write("ancestor", ANCESTOR);
        write("job", "PATH=" + DISTRIBUTION + "/bin:$PATH\n" + script + "\n");
        return start(". " + root + "/settings; qsub -sync y -cwd -o out -e err " + options + " job >qsub.out;"
                + " status=$?; cat out; cat err >&2; exit $status");
    }

    @Test
    void daemonsAreTasksOfTheJobAndAreAccounted() throws Exception {
        Result job =
                submit("-pe tight 3 -N accounted", "orrery run sh ancestor").finish();
        assertThat(job.sortedLines()).containsExactly("n1 sge_shepherd", "n2 sge_shepherd", "n3 sge_shepherd");
        assertThat(job.err()).isEmpty();
        await(
                "each host is in the accounts",
                () -> sh(". " + root + "/settings; qacct -j accounted | awk '/^hostname/ { print $2 }' | sort")
                        .out()
                        .equals("n1\nn2\nn3\n"));
    }

    @Test
    void anEnvironmentWithoutTasksFallsBackToSsh() throws Exception {
        Result job = submit("-pe loose 2", "orrery run sh ancestor").finish();
        assertThat(job.ok()).containsOnlyOnce("sge_shepherd").containsOnlyOnce("sshd");
        assertThat(job.err()).hasLineCount(1).contains("through ssh", "'loose' does not have control_slaves TRUE");
    }

    @Test
    void deletingTheJobEndsItsRanksOnEveryHost() throws Exception {
        Running job = submit("-pe tight 3 -N deleted", "orrery run sh -c '" + SLEEP + "'");
        List<Long> ranks = rankPids(3);
        sh(". " + root + "/settings; qdel deleted").ok();
        awaitGone(ranks);
        job.finish();
    }

    @Test
    void theElementsOfAnArrayHaveADvmEach() throws Exception {
        Result job = submit("-t 1-2 -q main@n1", """
                        orrery dvm start; touch up.$SGE_TASK_ID
                        until [ -e up.1 ] && [ -e up.2 ]; do sleep 0.1; done
                        echo $(orrery submit --detach -n 1 true) $(orrery dvm status | grep -o '_[12],')
                        orrery dvm stop""").finish();
        assertThat(job.sortedLines()).containsExactly("1 _1,", "1 _2,");
    }
}
