package io.orrery.itests;

import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.itests.stamp.StampWireup;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** The DVM, dynamic processes and the daemons' parameters, on many nodes. */
class ClusterServiceIT extends ClusterTest {
    private static final String TCP = " --timeout 80 --mca btl self,tcp ";

    @Test
    void aLostNodeFailsItsJobsAndTheDvmGoesOn() throws Exception {
        startDvm("--host n1,n2,n3");
        sh("for n in n1 n2; do orrery submit --detach --host $n sleep 100; done; orrery submit --detach -n 3 true")
                .ok();
        await("two run", () -> jobStates().equals(List.of("running", "running", "queued")));
        ProcessHandle.of(daemons("n2").get(0)).orElseThrow().destroyForcibly();
        sh("orrery wait 2").failedWith(1, "lost the daemon on n2");
        sh("orrery wait 3").failedWith(1, "cannot place 3 ranks");
        assertThat(jobStates()).containsExactly("running");
        assertThat(sh("orrery kill 1; orrery submit hostname").sortedLines()).containsExactly("n1", "n3");
        assertThat(sh("orrery dvm status").ok()).containsPattern("n2 .*lost");
    }

    @Test
    void aDvmLivesInASlurmAllocationAndEachJobHasItsClientsSurroundings() throws Exception {
        write(
                "job",
                "orrery dvm start; trap 'orrery dvm stop' EXIT; mkdir d; cd d; umask 027; V=v orrery submit --pernode sh -c 'echo $(hostname) $V ${PWD##*/} $(umask)'");
        assertThat(sh("salloc -Q -N2 bash -e job").sortedLines()).containsExactly("n1 v d 0027", "n2 v d 0027");
    }

    @ParameterizedTest
    @EnumSource(names = {"OPEN_MPI_4", "OPEN_MPI_5", "MPICH_5"})
    void jobsSpawnAndConnectAcrossNodes(Mpi mpi) throws Exception {
        mpi.build(this, "dynamic.c");
        environment.putAll(Map.of("UCX_TLS", "tcp,self", "UCX_LOG_LEVEL", "error", "UCX_NET_DEVICES", "eth0"));
        assertThat(sh("orrery run --host n1,n2,n3,n4 -n 2" + TCP + "./app spawn child")
                        .sortedLines())
                .containsExactly(DynamicIT.CHILD, DynamicIT.PARENT);
        startDvm("--host n1,n2:2,n3 --map-by node" + TCP);
        Running client = start("orrery submit --host n1,n2  -n 2 ./app call");
        assertThat(sh("orrery submit --host n2,n3 -n 2 ./app serve").ok()).isEqualTo("server: remote 2 size 4 sum 6\n");
        client.finish().ok();
    }

    @ParameterizedTest
    @EnumSource(names = {"OPEN_MPI_4", "OPEN_MPI_5"})
    void aSpawnAddsHostsAndIsPlacedAsItsInfoSays(Mpi mpi) throws Exception {
        mpi.build(this, "spawner.c");
        Result result = sh("orrery run -npernode 1" + TCP
                + "./app 3 add-host n1:2,n2:2 map_by node bind_to hwthread:overload-allowed ompi_prefix /x");
        assertThat(result.sortedLines()).containsExactly("0 n1 1", "1 n2 1", "2 n1 1");
        assertThat(result.err()).containsOnlyOnce("a spawn ignored").contains("ompi_prefix");
    }

    /** Each host has a /run of its own. */
    @Test
    void filesThatOnlyTheHeadHasArePreloadedAndRemoved() throws Exception {
        write("show", "#!/bin/sh\ncmp in/data \"$1\" && echo $(hostname) $(stat -c %a in/data) $0");
        String inPrivateDirectory = "shared=$PWD; cd /run/only-here; ";
        sh("head -c 5000000 /dev/urandom >data; install -D -m 640 data /run/only-here/in/data; install show /run/only-here")
                .ok();

        List<String> lines = sh(inPrivateDirectory
                        + "orrery run --host n1,n2 --mca routed_radix 1 --preload-binary --preload-files in ./show $shared/data")
                .sortedLines();
        assertThat(lines).map(line -> line.split(" /", -1)[0]).containsExactly("n1 640", "n2 640");
        assertThat(lines)
                .allSatisfy(line ->
                        assertThat(Path.of(line.split(" ", -1)[2]).getParent()).doesNotExist());

        sh(inPrivateDirectory + "orrery run --preload-files in,missing -n 1 touch $shared/ran")
                .failedWith(1, "cannot preload /run/only-here/missing");
        assertThat(directory.resolve("ran")).doesNotExist();
    }

    @Test
    void aHangIsExplainedWithItsHosts() throws Exception {
        Mpi.OPEN_MPI_4.build(this, "world.c");
        startDvm("--host n1:2,n2:2");
        sh("orrery submit --detach -n 3 ./app : -n 1 sleep 100").ok();
        await(
                "three wait",
                () -> sh("orrery ps --why 1")
                        .ok()
                        .matches("(?s).*ranks 0-2 wait in PMIx fence 1.*rank 3 on n2: sleeping, never spoke PMI.*"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            --debug-daemons true                                              | .*\\[n1:\\d+\\] got the order Start.*
            --debug-daemons-file --mca orte_debug_daemons 0 --tmpdir $PWD true; cat output-orted-*-n1.log | .*\\[n1:\\d+\\] got the order Start.*
            --leave-session-attached --launch-agent "sh $PWD/noisy orted" true | .*noise.*
            --launch-agent "sh $PWD/noisy orted" sh -c 'echo $(cat wrapped)'  | n\\d( n\\d){3}
            --mca orte_retain_aliases 1 --display-allocation true             | .*n1:.*aliases.*\\d+\\.\\d+\\.\\d+\\.\\d+.*
            --mca orte_timing_details 1 true                                  | .* n1 .* n2 .*
            --show-progress true                                              | .*daemons reported: 3/3.*
            --mca orte_remote_tmpdir_base /nowhere true; echo $?              | .*error.*/nowhere.* 1
            --mca orte_daemon_fail 2 sleep 100; echo $?                       | .*error.*n2.* 1
            --mca orte_daemon_fail -2 --mca orte_daemon_fail_delay 4 sleep 100; echo $? $((SECONDS >= 4)) | .*error.*n2.* 1 1
            --xterm 0! --mca plm_rsh_agent $PWD/ssh -x PATH=$PWD:$PATH true; cat asked | .*-T Rank 0 -hold -e .*true.* -X .*
            """)
    void aDaemonsParameterHasItsEffect(String words, String pattern) throws Exception {
        write("noisy", "echo noise >&2; hostname >>" + directory + "/wrapped; exec \"$@\"");
        write("ssh", "#!/bin/sh\necho \"$@\" >>asked; exec /usr/bin/ssh \"$@\"");
        write("xterm", "#!/bin/sh\necho \"$@\"");
        assertThat(sh("chmod +x ssh xterm; exec 2>&1; orrery run --host n1,n2 " + words)
                        .ok()
                        .strip()
                        .replaceAll("\\s+", " "))
                .matches(pattern);
    }

    @Test
    void aSpinningDaemonWaitsForItsSignal() throws Exception {
        Running job = start("orrery run --host n1 --mca orte_daemon_spin 1 --leave-session-attached hostname");
        await("it says so", () -> read(job.err()).contains("kill -USR1"));
        assertThat(read(job.out())).isEmpty();
        sh("kill -USR1 " + daemons("n1").get(0)).ok();
        assertThat(job.finish().ok()).isEqualTo("n1\n");
    }

    @Test
    void aJobThatDoesNotStartInTimeFails() throws Exception {
        startDvm("--host n1,n2");
        long daemon = daemons("n2").get(0);
        Running job = start("kill -STOP " + daemon + "; orrery submit --host n2 --mca orte_startup_timeout 1 true");
        await("it has left the queue", () -> jobStates().equals(List.of("running")));
        // The job cannot end while its node is stopped. Once the head has enforced a later limit, it has enforced this
        // one.
        sh("orrery submit --host n1 --timeout 2 sleep 100").failedWith(110);
        sh("kill -CONT " + daemon).ok();
        job.finish().failedWith(1, "orte_startup_timeout", "n2");
    }

    @Test
    void aWarningOfManyNodesIsShownOnceUnlessAsked() throws Exception {
        VendorJars.build(directory.resolve("site/stamp.jar"), StampWireup.class, "1");
        String job =
                "orrery run --host n1,n2,n3 --mca mca_base_component_path $PWD/site --mca wireup_stamp_mood buggy ";
        assertThat(sh(job + "true").err()).containsPattern("2 more .* gave the warning");
        assertThat(sh(job + "--mca orte_base_help_aggregate 0 true").err())
                .contains("n1: ", "n2: ", "n3: ")
                .doesNotContain("more (");
    }
}
