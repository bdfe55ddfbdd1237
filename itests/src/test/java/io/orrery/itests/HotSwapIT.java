package io.orrery.itests;

import static org.assertj.core.api.Assertions.assertThat;

import aQute.bnd.osgi.Jar;
import io.orrery.itests.relay.RelayPmix;
import io.orrery.itests.stamp.StampWireup;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Components change in a DVM of several nodes, and in running ranks. */
class HotSwapIT extends ClusterTest {
    /** Returns a copy of a built-in bundle with another version. */
    private Path newVersionOf(String artifact, int version) throws Exception {
        Path copy = directory.resolve(artifact + "-" + version + ".jar");
        try (var jar = new Jar(DISTRIBUTION
                .resolve("bundles")
                .toFile()
                .listFiles((folder, name) -> name.matches(artifact + "-\\d.*"))[0])) {
            jar.getManifest().getMainAttributes().putValue("Bundle-Version", version + ".0.0");
            jar.write(copy.toFile());
        }
        return copy;
    }

    private long heapKibibytes(long pid) throws Exception {
        String jcmd = System.getProperty("java.home") + "/bin/jcmd " + pid;
        return Long.parseLong(sh(jcmd + " GC.class_histogram | awk '/^Total/ { print int($3 / 1024) }'")
                .ok()
                .strip());
    }

    @Test
    void aHundredSwapsUnderRealJobsFailNoneAndLeakNothing() throws Exception {
        // Across hosts, MPICH 4 often hangs in MPI_Finalize under any launcher.
        Mpi.MPICH_5.build(this, "world.c");
        for (int version = 1; version <= 100; version++) {
            newVersionOf("wireup-pmi", version);
            newVersionOf("grpcomm-rcd", version);
        }
        VendorJars.build(directory.resolve("stamp.jar"), StampWireup.class, "1");
        startDvm("--host head:2,n1:2 --map-by node --mca grpcomm_direct_priority 1");
        long dvm = sh("orrery dvm status --json").json().get("pid").asLong();
        Running jobs =
                start("until [ -e done ]; do orrery submit -n 2 ./app || { touch failed; exit 1; }; touch ran; done");
        // Every fifth swap waits for a job, so that jobs and swaps overlap on a machine of any speed.
        String swaps = """
                for v in $(seq %s); do
                    orrery component install wireup-pmi-$v.jar && orrery component install grpcomm-rcd-$v.jar || exit
                    ((v %% 5)) || { until [ -e ran -o -e failed ]; do sleep 0.05; done; rm -f ran; }
                done""";
        sh(swaps.formatted("20")).ok();
        long early = heapKibibytes(dvm);
        sh(swaps.formatted("21 100") + "; touch done").ok();
        assertThat(jobs.finish().sortedLines())
                .hasSizeGreaterThan(10)
                .containsOnly("size 2 ranks 1 programs 0 local 1");
        assertThat(sh("orrery component list").ok())
                .containsPattern("wireup +pmi +100.0.0")
                .containsPattern("grpcomm +rcd +100.0.0");
        assertThat(heapKibibytes(dvm)).isLessThan(early + 1000);
    }

    @Test
    void newJobsGetTheNewVersionOnEveryNodeOrOnNone() throws Exception {
        for (String version : List.of("1", "2", "6", "8")) {
            VendorJars.build(directory.resolve(version + ".jar"), StampWireup.class, version);
        }

        VendorJars.build(
                directory.resolve("3.jar"),
                StampWireup.class,
                "3",
                "Require-Capability",
                "site;filter:=\"(site=new)\"");
        startDvm("--host n1,n2");
        String stamps = "orrery submit sh -c 'echo ${STAMP-none}'";
        assertThat(sh("orrery component install 1.jar; " + stamps + "; orrery component install 2.jar; " + stamps)
                        .ok())
                .isEqualTo("1.0.0\n1.0.0\n2.0.0\n2.0.0\n");
        sh("orrery component install 3.jar").failedWith(1, "site=new");
        sh("orrery component install 6.jar").failedWith(1, "no licence");
        sh("echo text >7.jar; orrery component install 7.jar").failedWith(1, "7.jar");

        sh("orrery component install 8.jar").failedWith(1, "n2", "no licence");
        assertThat(sh(stamps + "; orrery component remove stamp; " + stamps).ok())
                .isEqualTo("2.0.0\n2.0.0\nnone\nnone\n");
        sh("orrery component remove wireup:stamp").failedWith(1, "stamp");
    }

    @Test
    void nodesThatDifferRefuseAJobUntilTheyAreBroughtLevel() throws Exception {
        for (String version : List.of("1", "2")) {
            VendorJars.build(directory.resolve(version + ".jar"), StampWireup.class, version);
        }
        VendorJars.build(directory.resolve("rebuilt.jar"), StampWireup.class, "1", "Built-By", "someone else");
        VendorJars.build(directory.resolve("relay.jar"), RelayPmix.class, "1");
        // Each host has a /run of its own.
        sh("mkdir /run/site; cp 1.jar /run/site").ok();
        startDvm("--host head,n1 --mca mca_base_component_extra_path /run/site");

        sh("orrery submit touch ran").failedWith(1, "nodes differ", "has wireup:stamp 1.0.0", "n1 lacks it");
        assertThat(directory.resolve("ran")).doesNotExist();
        sh("orrery component install rebuilt.jar").failedWith(1, "other contents");
        String job = sh("orrery component install 1.jar; orrery submit --detach sh -c 'echo $STAMP >>stamps; " + SLEEP
                        + "'")
                .ok()
                .strip();
        rankPids(2);
        assertThat(read(directory.resolve("stamps"))).isEqualTo("1.0.0\n1.0.0\n");

        assertThat(sh("orrery component install 2.jar; orrery component list; orrery ps " + job)
                        .ok())
                .containsPattern("wireup +stamp +2.0.0 +a hot swap")
                .containsPattern("wireup +stamp +1.0.0 +retired; held by job " + job)
                .containsPattern("components: .*wireup:stamp 1.0.0");
        assertThat(sh("orrery kill %1$s; orrery wait %1$s; orrery component list".formatted(job))
                        .ok())
                .doesNotContain("retired");

        String probe = "orrery submit" + JavaRanks.PROBE;
        assertThat(JavaRanks.probed(sh("orrery component install relay.jar; rm relay.jar; " + probe
                        + "; orrery component remove relay; " + probe)))
                .containsExactly("relay 2/2", "relay 2/2", "native 2/2", "native 2/2");
        sh("orrery component remove pmix:native").failedWith(1, "own installation");
        assertThat(sh("orrery submit --mca wireup_fault_action fail --mca wireup_fault_ranks 1 true")
                        .err()
                        .lines())
                .singleElement()
                .asString()
                .contains("fault never fired on rank 1");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            timeout 80 srun -N2 -n3 -K --mpi=pmi2 | s2 s1
            orrery run --host n1:2,n2             | native simple native
            """)
    void ranksMoveToAnotherComponentAndKeepTheirData(String launcher, String components) throws Exception {
        assertThat(sh(launcher + JavaRanks.java(ReselectingRank.class) + components)
                        .sortedLines())
                .containsExactly(components, components, components);
    }
}
