package io.orrery.itests;

import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.examples.ring.Ring;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The selection of pmix components, and {@code orrery probe}, on one machine. */
class PmixIT extends ShellTest {
    private static final String ON_CRAY =
            "export PMI_NO_FORK=1 ORRERY_MCA_pmix_cray_proc_root=proc;" + JavaRanks.DOUBLE + "pmi ";

    private String crayAnswer(String before) throws Exception {
        Needs.programs("cc");
        return sh(before + ON_CRAY + "1 orrery info --select pmix | grep ' cray '")
                .ok();
    }

    @Test
    void craysFourStates() throws Exception {
        assertThat(crayAnswer("")).as("no PAGG").contains("declined", "proc/job");
        write("proc/job", "");
        assertThat(crayAnswer("")).as("a login or batch node").contains("declined", "task_is_app");
        assertThat(crayAnswer("export PALS_APID=9f-3;")).as("PALS").contains("priority 90, selected");
        assertThat(crayAnswer("export PALS_APID=9f-3 OMPI_NO_USE_CRAY_PMI=1;")).contains("declined");
    }

    @Test
    void anApplicationTaskIsKnownByItsThread() throws Exception {
        Needs.root();
        // In a pid namespace of its own, the thread's number is small enough to prepare for.
        write("proc/job", "");
        sh("mkdir -p proc/self/task/{1..300}; for task in proc/self/task/*; do : >$task/task_is_app; done")
                .ok();
        assertThat(JavaRanks.probed(sh(ON_CRAY + "2 unshare -pf --mount-proc" + JavaRanks.PROBE)))
                .containsExactly("cray 2/2", "cray 2/2");
        assertThat(sh("ls double | grep -c '^round.*[.]0$'").ok())
                .as("two collectives for each of two fences")
                .isEqualTo("4\n");
    }

    @Test
    void slurmsLibraryIsNotTakenForCrays() throws Exception {
        assertThat(sh("PALS_APID=1 PALS_RANKID=0 orrery info --select pmix --mca pmix_cray_library libm.so.6")
                        .ok())
                .contains("PMI_CRAY_Get_app_size", "None is selected");
    }

    @Test
    void cnosDeclinesIfPortalsFailsAndFinalizesIfNot() throws Exception {
        Needs.programs("cc");
        Result wrong = sh(JavaRanks.DOUBLE + "cnos 2" + JavaRanks.PROBE + " --mca pmix_cnos_iface_alps -1");
        assertThat(wrong.err()).contains("rank 1: PtlNIInit returned 19", "must not run alone");
        assertThat(sh(JavaRanks.DOUBLE + "cnos 2 orrery probe; ls double").out())
                .contains("through cnos", "finalized.0", "finalized.1");
    }

    @ParameterizedTest
    @CsvSource({"'',native", "--mca pmix simple,simple", "--mca pmix ext,ext", "--mca wireup pmi,simple"})
    void orreryServesEachOfItsProtocolsToJavaRanks(String options, String component) throws Exception {
        assertThat(JavaRanks.probed(run("-n 2 " + options + JavaRanks.PROBE + " --bytes 100000")))
                .containsExactly(component + " 2/2", component + " 2/2");
    }

    @Test
    void orreryJavaRunsAPlainMainWithTheUsersOwnOptions() throws Exception {
        environment.put(
                "CLASSPATH",
                Path.of(Ring.class
                                .getProtectionDomain()
                                .getCodeSource()
                                .getLocation()
                                .toURI())
                        .toString());
        Result result = run("-n 2 -x JAVA_TOOL_OPTIONS=-Dmine=1 orrery-java " + Ring.class.getName());
        assertThat(result.sortedLines())
                .containsExactly("rank 0 follows 0, one of 1 leaders", "rank 1 follows 0, one of 1 leaders");
        assertThat(result.err()).contains("-Dmine=1");
    }

    @Test
    void probeReportsLocalityAndDamage() throws Exception {
        Needs.that(Runtime.getRuntime().availableProcessors() > 1, "two CPUs");
        write("ranks", "rank 0=localhost slot=0\nrank 1=localhost slot=0\nrank 2=localhost");
        assertThat(run("--use-hwthread-cpus -rf ranks orrery probe")
                        .sortedLines()
                        .get(0))
                .endsWith("through native: verified 3; same hwthread: 1; same node: 2");
        assertThat(run("-n 1 orrery probe --bytes 5 : -n 1 orrery probe").err()).contains("did not get the data");
    }

    @Test
    void aJavaRankIsNotLeftWaitingForOneThatNeverJoins() throws Exception {
        assertThat(run("-n 1 orrery probe : -n 1 true").err())
                .containsPattern("rank 1 on \\S+ (\\(pid \\d+\\) exited without joining|has exited)");
    }
}
