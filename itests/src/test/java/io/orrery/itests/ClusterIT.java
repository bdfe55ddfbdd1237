package io.orrery.itests;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Jobs on several nodes. */
class ClusterIT extends ClusterTest {
    private static final String THREE = "orrery run --host n1:2,n2:2,n3:2 --bind-to none ";
    private static final String SALLOC = "salloc -Q -N3 --ntasks-per-node=2 ";

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            OPEN_MPI_4 | --mca routed binomial --mca grpcomm_direct_priority 1
            OPEN_MPI_4 | --mca orte_full_modex_cutoff 6 --map-by node
            OPEN_MPI_4 | --mca pmix_base_async_modex 1 --mca pmix_base_collect_data 0
            OPEN_MPI_5 | --mca routed_radix 1
            OPEN_MPI_5 | --mca orte_full_modex_cutoff 2
            MPICH_5 | --map-by node --mca routed_radix 2 --mca plm_rsh_no_tree_spawn 1 --mca plm_rsh_num_concurrent 1
            MPICH_5 | --mca orte_full_modex_cutoff 1 --mca grpcomm_brks_priority 99
            """)
    void realProgramsOverSsh(Mpi mpi, String options) throws Exception {
        mpi.build(this, "world.c");
        assertThat(sh(THREE + options + " ./app").ok()).isEqualTo("size 6 ranks 15 programs 0 local 2\n");
    }

    @ParameterizedTest
    @EnumSource(names = {"OPEN_MPI_4", "MPICH_5"})
    void realProgramsUnderSlurm(Mpi mpi) throws Exception {
        mpi.build(this, "world.c");
        assertThat(sh(SALLOC + "orrery run --mca routed_radix 2 --bind-to none ./app")
                        .ok())
                .isEqualTo("size 6 ranks 15 programs 0 local 2\n");
        sh(SALLOC + "orrery run --bind-to none ./app abort").failedWith(7, "rank 1 on n1");
    }

    @Test
    void theStepHoldsAllTheCpusAndABatchScriptsOwnNodeTakesPart() throws Exception {
        runCold();
        assertThat(sh(SALLOC
                                + "-c2 orrery run --host n3,n2 --bind-to none sh -c 'echo $ORRERY_RANK $(hostname) $SLURM_CPUS_ON_NODE'")
                        .sortedLines())
                .containsExactly("0 n3 4", "1 n3 4", "2 n2 4", "3 n2 4");
        assertThat(sh("$RESOURCES/sbatch-wait -N2 -o out --wrap 'orrery run hostname'; cat out")
                        .sortedLines())
                .containsExactly("n1", "n2");
    }

    @Test
    void pmi2SpansTheHeadAndThreeNodesByRecursiveDoubling() throws Exception {
        Needs.that(Files.exists(Path.of("/usr/include/slurm/pmi2.h")), "libpmi2-0-dev");
        assertThat(
                        sh("cc $RESOURCES/pmi2.c -lpmi2 -o app; orrery run --host n1,head,n2,n3 --mca grpcomm_direct_priority 1 ./app")
                                .sortedLines())
                .hasSize(4)
                .allMatch(line -> line.matches("size 4 sum 6 leader \\d mapping \\(vector,\\(0,4,1\\)\\)"));
    }

    @Test
    void ranksGetWhatTheyWouldOnOneMachine() throws Exception {
        assertThat(sh("""
                f() { echo function; }; export -f f; umask 027; ulimit -Ss 4096; export HOSTNAME CUDA_VISIBLE_DEVICES=3
                V=$'a b; $(touch ran) \\xe9' orrery run --host root@n1 bash -c 'echo "$(f)|$V|$0|$(umask)|$(ulimit -s)|$HOSTNAME|$CUDA_VISIBLE_DEVICES|$PWD|${ORRERY_HOME-}"' "'\\"x"
                """).ok())
                .isEqualTo("function|a b; $(touch ran) \uDCE9|'\"x|0027|4096|n1|3|" + directory + "|\n");
    }

    @Test
    void streamsAndSignalsCrossTheTree() throws Exception {
        Needs.programs("python3");
        String chain = THREE + "--mca routed_radix 1 ";
        assertThat(sh("head -c 20000000 /dev/zero | " + chain + "--stdin all wc -c")
                        .ok())
                .isEqualTo("20000000\n".repeat(6));
        assertThat(sh(chain + "seq 200000 | ($RESOURCES/when-full && sort | uniq -c | awk '$1 == 6' | wc -l)")
                        .ok())
                .isEqualTo("200000\n");
        Running job = start(
                "exec " + chain
                        + "sh -c 'trap \"echo got; exit 0\" USR1; echo $$ >new$$; mv new$$ pid.$ORRERY_RANK; while :; do sleep 0.1; done'");
        rankPids(6);
        job.signal("USR1");
        assertThat(job.finish().ok()).isEqualTo("got\n".repeat(6));
    }

    @Test
    void eachNodeIsBoundByItsOwnHardware() throws Exception {
        Needs.that(Runtime.getRuntime().availableProcessors() > 1, "two CPUs");
        write("agent", "exec taskset -c $((${1#n} - 1)) $CLUSTER exec $1 sh -c \"$2\"");
        assertThat(
                        sh("echo -e 'n1\\nn2' >hosts; orrery run --hostfile hosts --mca plm_rsh_agent 'bash agent' --bind-to core sh -c 'echo $(hostname) $(taskset -cp $$ | cut -d: -f2)'")
                                .sortedLines())
                .containsExactly("n1 0", "n2 1");
    }

    @Test
    void aPrefixWithSpacesAndNoJavaOnPathAndAgentOptions() throws Exception {
        write("agent", "echo \"$@\" >>calls; exec ssh $3 \"PATH=/nowhere; $4\"");
        assertThat(sh("cp -a " + DISTRIBUTION
                                + " \"it's! here\"; rm -r it*/lib/archive; orrery run --host n1 --prefix \"$PWD/it's! here\" --mca plm_rsh_agent 'sh agent' --mca plm_rsh_args '-p 22' hostname && cut -c1-8 calls")
                        .ok())
                .isEqualTo("n1\n-p 22 n1\n");
    }

    @Test
    void anAddressThatLeadsNowhereIsTriedBesideTheOthers() throws Exception {
        try {
            sh("ip address add 10.77.1.254/24 dev lo; $CLUSTER exec n1 ip route add 10.77.1.0/24 via 10.77.0.4")
                    .ok();
            assertThat(sh("orrery run --host n1 hostname").ok()).isEqualTo("n1\n");
            sh("orrery run --host n1 --mca oob_tcp_if_include 10.77.1.0/24 --mca orte_heartbeat_timeout 3 true")
                    .failedWith(1, "n1 cannot reach head", "10.77.1.254");
            sh("orrery run --host n1 --mca oob_tcp_if_include ib9 true").failedWith(1, "ib9", "eth0");
        } finally {
            sh("ip address del 10.77.1.254/24 dev lo");
        }
    }

    @Test
    void strangersAtTheDoorHarmNothing() throws Exception {
        write("agent", """
                port=$(ss -Hltnp | awk -v me=pid=$PPID, 'index($0, me) { sub(/.*:/, "", $4); print $4 }')
                for i in $(seq 200); do exec {silent}<>/dev/tcp/head/$port; done
                head -c 100000 /dev/urandom >/dev/tcp/head/$port
                printf '\\377%.0s' $(seq 99) >/dev/tcp/head/$port
                ssh "$@"
                """);
        assertThat(sh("orrery run --host n1 --mca plm_rsh_agent 'bash agent' hostname")
                        .ok())
                .isEqualTo("n1\n");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            BASIL_RESERVATION_ID=7 | 1 2 3 | '' | 0 n1,1 n2,2 n3
            BASIL_RESERVATION_ID=7 | 1 2 3 | --host 3,1 | 0 n3,1 n1
            PALS=1 | n2 n1 | '' | 0 n2,1 n1
            PALS=1 | n1 n2 n3 | --host n3,n2 | 0 n3,1 n2
            """)
    void aStrictStandInForAprun(String system, String nodes, String options, String wanted) throws Exception {
        write("nodes", nodes.replace(' ', '\n'));
        assertThat(sh(system + " PBS_NODEFILE=nodes PATH=$RESOURCES/cray:$PATH orrery run " + options
                                + " sh -c 'echo $ORRERY_RANK $(hostname) $PMI_NO_FORK$PALS_NODEID'")
                        .sortedLines())
                .isEqualTo(Stream.of(wanted.split(",")).map(line -> line + " 1").toList());
        assertThat(directory).isDirectoryNotContaining("glob:**/.orrery-ticket*");
    }
}
