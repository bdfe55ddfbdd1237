package io.orrery.itests;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The distribution's kit for vendors, on the built-in components and on a copy of its own project. */
class KitIT extends ClusterTest {
    private static final String CHECK = " $DISTRIBUTION/kit/check ";

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ''                          | topo hwloc
            ''                          | grpcomm direct
            ''                          | queue backfill
            ''                          | plm rsh --host n1,n2
            timeout 80 salloc -Q -N2 -n2 | ras slurm
            """)
    void aBuiltInComponentKeepsItsContract(String around, String words) throws Exception {
        assertThat(sh(around + CHECK + words).ok().lines())
                .hasSizeGreaterThan(5)
                .allMatch(line -> line.startsWith("ok"));
    }

    @Test
    void thePmixContractRunsAsAJob() throws Exception {
        assertThat(run("-n 3" + CHECK + "pmix simple 100").sortedLines())
                .hasSize(3)
                .allMatch(line -> line.startsWith("simple "));
    }

    @Test
    void aComponentThatDeclinesIsNotCalledGood() throws Exception {
        sh(CHECK + "ras pbs").failedWith(2, "cannot be checked here", "PBS");
    }

    @Test
    void aCopyOfTheProjectBuildsAgainstTheDistributionAndKeepsTheContract() throws Exception {
        // Maven needs its user's mirror and proxy, which are outside the cluster.
        Path project = directory.resolve("acme");
        sh("cp -r $DISTRIBUTION/kit/project acme").ok();
        assertThat(tool(
                        Manual.ROOT + "/mvnw",
                        "-B",
                        "-q",
                        "-f",
                        project.toString(),
                        "-Dorrery.home=" + DISTRIBUTION,
                        "package"))
                .isZero();

        assertThat(sh(CHECK + "wireup acme --host head,n1 --mca mca_base_component_extra_path $PWD/acme/target")
                        .ok()
                        .lines())
                .hasSizeGreaterThan(5)
                .allMatch(line -> line.startsWith("ok"));
    }
}
