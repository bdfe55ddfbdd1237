package io.orrery.itests;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each fault ends the job with a message that names the host, and leaves nothing on any node. */
class ClusterFaultsIT extends ClusterTest {
    private static final String SLEEPERS = " --host n1,n2,n3 --mca routed_radix 2 sh -c '" + SLEEP + "'";

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            orrery run --host n1,n9 | n9 | Could not resolve hostname
            orrery run --host n1,n2,n9 --mca routed_radix 1 | n9 | Could not resolve hostname
            orrery run --host n1,absent@n2 | n2 | Permission denied
            ORRERY_JAVA_HOME=$(dirname $(dirname $(readlink -f $(command -v java)))) orrery run --host n1 --mca plm_rsh_agent 'sh nojava' | n1 | cannot find Java
            orrery run --host n1 --mca plm_rsh_agent 'sh older' | n1 | versions of Orrery differ
            orrery run --host n1 --mca plm_rsh_agent absent | n1 | not on PATH
            orrery run --host n1 --mca plm_rsh_agent 'sh mute' --mca orte_heartbeat_timeout 1 | n1 | did not report within 10 s
            orrery run --host n1,n2 --mca grpcomm ^direct | xcast | direct
            orrery run --host n1,n2 -n 3 | 2 nodes | --oversubscribe
            salloc -Q -N2 orrery run --prefix /nowhere | n1 | No such file
            salloc -Q -N2 orrery run --mca plm_slurm_args --bogus | n1, n2 | unrecognized option
            """)
    void aDaemonThatCannotStartIsNamedAndQuoted(String command, String host, String quoted) throws Exception {
        write("nojava", "exec ssh $1 \"$(echo \"$2\" | sed 's,JAVA_HOME=,&/absent,')\"");
        write("older", "sed 's/ticket [^ ]*/ticket 0.0.1/' | ssh \"$@\"");
        write("mute", "exec sleep 100");
        sh(command + " touch ran").failedWith(1, host, quoted);
        assertThat(directory.resolve("ran")).doesNotExist();
    }

    @ParameterizedTest
    @CsvSource({"'',n1", "'',n3", "salloc -Q -N3,n1", "salloc -Q -N3,n3"})
    void aKilledDaemonEndsTheJob(String allocation, String host) throws Exception {
        Running job = start(allocation + " orrery run" + SLEEPERS);
        List<Long> pids = rankPids(3);
        ProcessHandle.of(daemons(host).get(0)).orElseThrow().destroyForcibly();
        job.finish().failedWith(1, "lost the daemon on " + host);
        awaitGone(pids);
    }

    @Test
    void aDaemonKilledAsItStartsEndsTheJob() throws Exception {
        write(
                "agent",
                "[ $1 = n2 ] && exec ssh $1 \"exec 3<&0; ($2) <&3 & until grep -qx java /proc/\\$!/comm; do sleep 0.01; done;"
                        + " kill -KILL \\$!; exit 9\"; exec ssh \"$@\"");
        sh("orrery run --host n1,n2 --mca plm_rsh_agent 'sh agent' sleep 100").failedWith(1, "n2");
    }

    @ParameterizedTest
    @ValueSource(strings = {"exec", "salloc -Q -N3 bash -c 'echo $$ >head; exec \"$@\"' -"})
    void aKilledHeadLeavesNothing(String prefix) throws Exception {
        start("echo $$ >head; " + prefix + " orrery run" + SLEEPERS);
        List<Long> pids = rankPids(3);
        ProcessHandle.of(Long.parseLong(read(directory.resolve("head")).strip()))
                .orElseThrow()
                .destroyForcibly();
        awaitGone(pids);
    }

    @Test
    void aSilentPartitionEndsTheJobOnBothSides() throws Exception {
        Running job = start("orrery run --mca orte_heartbeat_timeout 3" + SLEEPERS);
        List<Long> pids = rankPids(3);
        try {
            cluster("cut", "n3");
            job.finish().failedWith(1, "n3", "silent for 3 s");
            awaitGone(pids);
        } finally {
            cluster("heal", "n3");
        }
    }

    @Test
    void aSignalOrTheTimeLimitEndsALaunchThatHangs() throws Exception {
        write("mute", "echo $$ >new; mv new pid.0; exec sleep 100");
        String hangs = "exec orrery run --host n1 --mca plm_rsh_agent 'sh mute' ";
        Running job = start(hangs + "true");
        List<Long> agent = rankPids(1);
        job.signal("INT");
        assertThat(job.finish().status()).isEqualTo(130);
        awaitGone(agent);
        sh(hangs + "--timeout 1 true").failedWith(110, "still starting");
    }

    @Test
    void failuresOfRemoteRanksReadAsLocalOnes() throws Exception {
        sh("orrery run --host n1 touch ran : --host n2 ./missing").failedWith(127, "./missing", "on n2");
        assertThat(directory.resolve("ran")).doesNotExist();
        sh("orrery run --host n1 sleep 100 : --host n2 sh -c 'kill -SEGV $$'").failedWith(139, "rank 1 on n2");
        String speak = "bash -c 'for c in \"init pmi_version=1\" $0; do echo cmd=$c >&3; read -r _ <&3; done' ";
        sh("orrery run --host n1 " + speak + "barrier_in : --host n2 " + speak + "finalize")
                .failedWith(1, "rank 1 on n2", "before a fence");
    }
}
