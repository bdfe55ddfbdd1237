package io.orrery.itests;

import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.itests.stamp.StampWireup;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Nodes that join and leave a running DVM. */
class ChangingNodesIT extends ClusterTest {
    private String nodes(String field) throws Exception {
        return String.join(
                " ", sh("orrery dvm status --json").json().get("nodes").findValuesAsText(field));
    }

    @Test
    void nodesJoinAndLeaveAndARunningJobNoticesNothing() throws Exception {
        // n2 cannot load version 8.
        for (String version : List.of("1", "8")) {
            VendorJars.build(directory.resolve(version + ".jar"), StampWireup.class, version);
        }
        // The daemon on n1 relays for that on n3.
        startDvm("--host n1,n3 --mca routed_radix 1");
        sh("orrery component install 8.jar").ok();
        Running first =
                start("orrery submit --host n3 sh -c 'touch runs; until [ -e go ]; do sleep 0.1; done; hostname'");
        await("it runs", () -> Files.exists(directory.resolve("runs")));

        sh("orrery dvm add --host n2,n4").failedWith(1, "n2", "no licence");
        assertThat(nodes("name")).isEqualTo("n1 n3");
        await("the new daemons have ended", () -> daemons("").size() == 2);

        write("more", "n2 slots=2\n");
        sh("orrery component remove stamp && orrery component install 1.jar").ok();
        Running waiting = start("orrery submit -n 2 --map-by node sh -c 'echo $(hostname) $STAMP'");
        await("it waits", () -> jobStates().equals(List.of("running", "queued")));
        sh("orrery dvm add --hostfile more").ok();
        assertThat(waiting.finish().sortedLines()).containsExactly("n1 1.0.0", "n2 1.0.0");

        ProcessHandle.of(daemons("n2").get(0)).orElseThrow().destroyForcibly();
        await("n2 is lost", () -> nodes("state").equals("up up lost"));
        sh("orrery dvm add --host n2").ok();

        sh("orrery dvm drain n1 n9").failedWith(1, "'n9'", "n[1-3]");
        assertThat(nodes("state")).isEqualTo("up up up");
        assertThat(sh("orrery dvm drain n1 2>&1").ok()).contains("keep n1 running");
        assertThat(sh("orrery dvm drain n3").ok()).contains("draining n3");
        assertThat(nodes("state")).isEqualTo("drained draining up");
        assertThat(sh("orrery submit sh -c 'echo $(hostname) $STAMP'").ok()).isEqualTo("n2 1.0.0\nn2 1.0.0\n");

        sh("touch go; orrery dvm drain --wait n3").ok();
        assertThat(first.finish().ok()).isEqualTo("n3\n");
        await("only the daemon on n2 is left", () -> daemons("").size() == 1);
        assertThat(nodes("state")).isEqualTo("left left up");
    }

    @Test
    void underSlurmANodeComesBackAndHasTheMemoryThatTheJobWasGranted() throws Exception {
        write("job", """
                export SLURM_MEM_PER_NODE=300
                orrery dvm start; trap 'orrery dvm stop' EXIT
                orrery dvm drain --wait n2; orrery submit --pernode hostname
                orrery dvm add --host n3 2>&1 | grep -o 'not in the allocation'
                orrery dvm add --host n2; orrery submit --memory 200M hostname | sort
                """);
        assertThat(sh("salloc -Q -N2 bash -e job").ok()).isEqualTo("n1\nnot in the allocation\nn1\nn2\n");
    }
}
