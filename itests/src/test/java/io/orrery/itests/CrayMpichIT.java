package io.orrery.itests;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What {@code wireup pals} gives ranks, held against Slurm's own plug-in and used by a stand-in for Cray MPICH. */
class CrayMpichIT extends ClusterTest {
    private static final String TWO_NODES = " --bind-to none --host n1:2,n2:2 ";

    /** Says which ports its job has, and leaves them unbound until the file "go" exists. */
    private static final String WAITING_RANK = " sh -c 'echo $PMI_CONTROL_PORT >new.$PALS_APID.$PALS_RANKID;"
            + " mv new.$PALS_APID.$PALS_RANKID ports.$PALS_APID; exec ./pals-rank wait go'";

    @BeforeEach
    void buildTheStandIn() throws Exception {
        Needs.programs("cc");
        environment.put("ORRERY_MCA_wireup_pals_enable", "1");
        sh("cc -Wall -Werror -o pals-rank $RESOURCES/cray/pals-rank.c").ok();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
                    # each rank's node   | -c | programs' ranks | Orrery's command line
                    n1 n1 n2 n2          | 2  | 0-3             | --host n1:4,n2:4 --map-by slot:PE=2 --bind-to core:overload-allowed -n 4 ./record
                    n1 n2 n3 n1 n2 n3 n1 | 1  | 0-6             | --host n1:3,n2:2,n3:2 --map-by node -n 7 ./record
                    n1 n1 n1 n2 n2 n3    | 1  | 0-1 2-5         | --host n1:3,n2:2,n3:1 -n 2 ./record : -n 4 ./record
                    n1 n2 n1 n2 n1 n2    | 1  | 0-1 2-3 4-5     | --host n1:3,n2:3 --map-by node -n 2 ./record : -n 2 ./record : -n 2 ./record
                    """)
    void theFileAndTheVariablesAreThoseOfSlurmsPlugIn(String layout, int cpus, String programs, String line)
            throws Exception {
        Needs.that(sh("srun --mpi=list 2>&1").ok().contains("cray_shasta"), "Slurm's cray_shasta plug-in");
        write("record", """
                #!/bin/sh
                { ./pals-rank dump && od -An -tx4 -N136 $PALS_APINFO && hostname && echo $PALS_NODEID; } >$BY.$PALS_RANKID
                """);
        write("programs", programs.replace(" ", " ./record\n") + " ./record\n");
        write("layout", layout.replace(' ', '\n') + "\n");
        sh("chmod +x record; BY=slurm SLURM_HOSTFILE=layout timeout 60 srun --mpi=cray_shasta -m arbitrary -n $(wc -l <layout) -c "
                        + cpus + " --multi-prog programs")
                .ok();
        String version = read(directory.resolve("slurm.0")).startsWith("version 1") ? "1" : "5";
        sh("BY=orrery orrery run --mca wireup_pals_apinfo_version " + version + " " + line)
                .ok();
        assertThat(sh("ls orrery.* | cut -d. -f2; cat orrery.*").ok())
                .isEqualTo(sh("ls slurm.* | cut -d. -f2; cat slurm.*").ok())
                .contains("cpus_per_pe");
    }

    @Test
    void programsWireUpFromTheFileUnderAnOuterLaunchersVariables() throws Exception {
        String outer =
                "PALS_APID=1 PALS_APINFO=/outer PALS_FD=9 PALS_DEPTH=8 PALS_LOCAL_SIZE=7 PMI_CONTROL_FD=8 PMI_CONTROL_PORT=1 PMI_DEBUG=1";
        assertThat(sh(outer
                                + " orrery run --bind-to none --host localhost:2,n1:1,n2:2 --map-by node -n 3 ./pals-rank : -n 2 sh -c"
                                + " 'env | grep -E \"^(PALS|PMI)_\" >env.$PALS_RANKID; exec ./pals-rank'")
                        .sortedLines())
                .containsExactly(
                        "rank 0 of 5 runs program 0 on head",
                        "rank 1 of 5 runs program 0 on n1",
                        "rank 2 of 5 runs program 0 on n2",
                        "rank 3 of 5 runs program 1 on head",
                        "rank 4 of 5 runs program 1 on n2");
        assertThat(read(directory.resolve("env.4")))
                .contains("PMI_DEBUG=1\n", "PMI_UNIVERSE_SIZE=5\n", "PMI_LOCAL_RANK=1\n", "PMI_LOCAL_SIZE=2\n")
                .containsPattern("PMI_CONTROL_PORT=11\\d+,11\\d+,11\\d+\n")
                .containsPattern("PALS_APID=\\d{5,}\n")
                .doesNotContain("PALS_FD", "PALS_DEPTH", "PALS_LOCAL_SIZE", "PMI_CONTROL_FD");
    }

    @Test
    void twoJobsOfADvmAndAnotherLauncherHoldDifferentPortsBeforeAnyIsBound() throws Exception {
        startDvm("--host n1:2,n2:2");
        String submit = "orrery submit --bind-to none --map-by node -n 2" + WAITING_RANK;
        List<Running> jobs = List.of(start(submit), start(submit), start("orrery run" + TWO_NODES + WAITING_RANK));
        await(
                "all have their ports",
                () -> directory.toFile().list((parent, name) -> name.startsWith("ports.")).length == 3);
        assertThat(sh("cat ports.* | tr , '\\n'").sortedLines()).hasSize(6).doesNotHaveDuplicates();
        write("go", "");
        for (Running job : jobs) {
            assertThat(job.finish().ok()).contains("on n1", "on n2");
        }
    }

    @Test
    void aPortInUseOnOneNodeIsPassedOverAndTooFewAreExplained() throws Exception {
        Needs.programs("python3");
        write("hold.py", """
                import os, socket, time
                held = [socket.create_server(("127.0.0.1", port)) for port in (12000, 12002)]
                open("holding", "w").close()
                for _ in range(8000):
                    if os.path.exists("go"):
                        break
                    time.sleep(0.01)
                """);
        Running holder = start("ssh n2 \"cd $PWD && python3 hold.py\"");
        await("the ports are bound", () -> Files.exists(directory.resolve("holding")));
        String run = "orrery run --mca wireup_base_ports 12000-12003";
        assertThat(sh(run + TWO_NODES + "printenv PMI_CONTROL_PORT").sortedLines())
                .hasSize(4)
                .containsOnly("12001,12003");
        sh(run + TWO_NODES + "-n 2 true : -n 2 true")
                .failedWith(1, "needs 3 of 12000-12003", "in use on n2", "wireup_base_ports");
        assertThat(sh(run + " --host n2:2 -n 1 sh -c 'echo ${PMI_CONTROL_PORT-none}' : -n 1 true")
                        .ok())
                .as("one node does without")
                .isEqualTo("none\n");
        write("go", "");
        holder.finish().ok();
    }

    @Test
    void aNodeThatFailsItsCheckEndsTheOthersWaitForPorts() throws Exception {
        Result result = sh("orrery run --host n1 -n 1 true : --host n2 -n 1 ./absent");
        result.failedWith(127, "absent");
        assertThat(result.err()).doesNotContain("ports");
    }

    @Test
    void itServesWhereLibpalsIsUnlessItIsTurnedOff() throws Exception {
        environment.remove("ORRERY_MCA_wireup_pals_enable");
        String run = " orrery run -n 1 sh -c 'echo ${PALS_RANKID-none}'";
        assertThat(sh("orrery info --select wireup").ok())
                .contains("libpals.so.0 is not installed; wireup_pals_enable=1");
        write("lib/libpals.so.0", "");
        assertThat(sh(run + "; export LD_LIBRARY_PATH=/absent:$PWD/lib;" + run + "; ORRERY_MCA_wireup_pals_enable=0"
                                + run)
                        .ok())
                .isEqualTo("none\n0\nnone\n");
        sh("orrery run --mca wireup_pals_enable 1 --mca wireup_pals_apinfo_version 3 true")
                .failedWith(1, "wireup_pals_apinfo_version", "1, 5");
    }

    @Test
    void ranksHaveTheirOwnNodesVariables() throws Exception {
        write("agent", """
                #!/bin/sh
                export SLINGSHOT_SVC_IDS=$(hostname) FI_CXI_COLL_JOB_ID=$(hostname) RAIL_0=$(hostname) OTHER=$(hostname)
                exec "$@"
                """);
        assertThat(
                        sh("chmod +x agent; SLINGSHOT_SVC_IDS=head RAIL_0=head RAIL_1=head OTHER=head orrery run --launch-agent $PWD/agent --host n1,n2"
                                        + " --mca plm_base_node_envars 'RAIL_*' sh -c 'echo $SLINGSHOT_SVC_IDS $FI_CXI_COLL_JOB_ID $RAIL_0 ${RAIL_1-none} $OTHER'")
                                .sortedLines())
                .containsExactly("n1 n1 n1 none head", "n2 n2 n2 none head");
    }
}
