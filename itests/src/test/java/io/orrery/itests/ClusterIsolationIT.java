package io.orrery.itests;

import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.itests.brittle.BrittleGrpcomm;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever one job sends between the nodes, and whatever befalls the launcher, the others and the nodes go on. */
class ClusterIsolationIT extends ClusterTest {
    private static final String ON_ALL = "orrery submit --map-by node -n 4 ";

    /** For the daemon itself and its collector. Less than one more copy of the fence. */
    private static final long JVM_BYTES = 200_000_000;

    private List<Long> neighbours;

    private void startWithNeighbour(String options) throws Exception {
        startDvm("--host head:2,n1:2,n2:2,n3:2 --bind-to none " + options);
        sh(ON_ALL + "--detach sh -c '" + SLEEP + "'").ok();
        neighbours = rankPids(4);
    }

    private void assertNobodyElseNoticed() throws Exception {
        assertThat(jobStates()).containsExactly("running");
        assertThat(neighbours).allMatch(ShellTest::isAlive);
        assertThat(sh(ON_ALL + "hostname").sortedLines()).containsExactly("head", "n1", "n2", "n3");
    }

    private String programFor(String protocol) throws Exception {
        if (protocol.equals("native")) {
            return JavaRanks.orreryJava(BigFenceRank.class);
        }
        Needs.programs("cc", "pkg-config");
        sh("cc -O2 $RESOURCES/big-fence-" + protocol + ".c -o app "
                        + (protocol.equals("pmix") ? "$(pkg-config --cflags --libs pmix)" : ""))
                .ok();
        return "./app ";
    }

    @ParameterizedTest
    @ValueSource(strings = {"pmi", "native", "pmix"})
    void aFenceOf58MegabytesFromEachNodeCompletesInAboutTwiceItsSize(String protocol) throws Exception {
        String program = programFor(protocol);
        startWithNeighbour("");
        assertThat(sh(ON_ALL + program + "58").ok()).isEqualTo("met\n".repeat(4));
        assertNobodyElseNoticed();
        var pids = new ArrayList<>(daemons(""));
        pids.add(ProcessHandle.of(neighbours.get(0))
                .flatMap(ProcessHandle::parent)
                .orElseThrow()
                .pid());
        assertThat(pids).hasSize(4);
        for (long pid : pids) {
            long kibibytes = Long.parseLong(
                    read(Path.of("/proc/" + pid + "/status")).replaceAll("(?s).*VmHWM:\\s*(\\d+).*", "$1"));
            assertThat(1024 * kibibytes).as("a daemon's peak memory").isLessThan(2 * 4 * 58_000_000 + JVM_BYTES);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"pmi", "pmix"})
    void aFencePastTheLimitFailsItsOwnJobAndNamesTheLimit(String protocol) throws Exception {
        String program = programFor(protocol);
        startWithNeighbour("");
        sh(ON_ALL + program + "70").failedWith(1, "a fence carries too much data", "256 MiB");
        assertNobodyElseNoticed();
        assertThat(sh(ON_ALL + program + "1").ok()).isEqualTo("met\n".repeat(4));
    }

    @Test
    void aHeadThatCannotHoldWhatItRelaysFailsOnlyThatJob() throws Exception {
        String program = programFor("native");
        environment.put("ORRERY_JAVA_OPTIONS", "-Xmx72m");
        startWithNeighbour("");
        environment.remove("ORRERY_JAVA_OPTIONS");
        sh("orrery submit --host n1,n2 -n 2 --map-by node" + program + "58")
                .failedWith(1, "does not fit the daemon on head", "48 MiB");
        assertNobodyElseNoticed();
    }

    @Test
    void aGrpcommComponentThatThrowsFailsOnlyItsJobAndIsNamedAndLogged() throws Exception {
        String program = programFor("pmi");
        VendorJars.build(directory.resolve("site/brittle.jar"), BrittleGrpcomm.class, "1.2.3");
        startWithNeighbour("--log log --mca mca_base_component_path $PWD/site");
        sh("orrery submit --host n1,n2 -n 2 --map-by node --mca grpcomm_brittle_priority 99 " + program + "0")
                .failedWith(
                        1,
                        "the grpcomm component brittle 1.2.3 failed in onMessage on n",
                        "it is brittle",
                        "--mca grpcomm ^brittle");
        await(
                "the trace is in the log",
                () -> read(directory.resolve("log")).contains("\tat " + BrittleGrpcomm.class.getName()));
        assertNobodyElseNoticed();
        assertThat(sh(ON_ALL + program + "1").ok()).isEqualTo("met\n".repeat(4));
    }

    /** Stops the launcher, which is the parent of its own node's rank, while a script runs. */
    private void suspendLauncherDuring(List<Long> ranks, String script) throws Exception {
        long launcher = ProcessHandle.of(ranks.get(0))
                .flatMap(ProcessHandle::parent)
                .orElseThrow()
                .pid();
        sh("kill -STOP %d; trap 'kill -CONT %1$d' EXIT; %s".formatted(launcher, script))
                .ok();
    }

    @Test
    void aLauncherThatWasSuspendedPastTheHeartbeatTimeoutCarriesOn() throws Exception {
        write(
                "rank",
                "echo $$ >new.$ORRERY_RANK; mv new.$ORRERY_RANK pid.$ORRERY_RANK; until [ -e go ]; do sleep 0.1; done; echo done");
        Running job = start("orrery run --host head,n1,n2 --mca orte_heartbeat_timeout 2 sh rank");
        suspendLauncherDuring(rankPids(3), "sleep 5; touch go");
        assertThat(job.finish().ok()).isEqualTo("done\n".repeat(3));
    }

    @Test
    void aNodeThatIsCutOffFromASuspendedLauncherEndsAndTheMessageTellsOfThePause() throws Exception {
        Running job = start("orrery run --host head,n3 --mca orte_heartbeat_timeout 2 sh -c '" + SLEEP + "'");
        List<Long> ranks = rankPids(2);
        long launcher = ProcessHandle.of(ranks.get(0))
                .flatMap(ProcessHandle::parent)
                .orElseThrow()
                .pid();
        sh("kill -STOP " + launcher).ok();
        try {
            cluster("cut", "n3");
            awaitGone(ranks.subList(1, 2));
        } finally {
            cluster("heal", "n3");
            sh("kill -CONT " + launcher).ok();
        }
        job.finish().failedWith(1, "the launcher was suspended for about", "n3", "orte_heartbeat_timeout");
    }
}
