package io.orrery.itests;

import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.itests.stamp.StampWireup;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The testers' wrappers, and what Orrery does about the faults that they make. */
class FaultIT extends ShellTest {

    private static String fault(String framework, String settings) {
        return Stream.of(settings.split(" "))
                .map(setting -> " --mca " + framework + "_fault_" + setting.replace('=', ' ') + " ")
                .collect(Collectors.joining());
    }

    @ParameterizedTest
    @CsvSource({"MPICH_4,pmi", "OPEN_MPI_4,pmix"})
    void aWireUpIsRecordedDelayedFailedOrDropped(Mpi mpi, String component) throws Exception {
        mpi.build(this, "world.c");
        String job = "-n 2" + fault("wireup", "wraps=" + component);
        assertThat(run(job + fault("wireup", "action=delay operation=finalize ranks=0 delay=1 log=log")
                                + "./app; grep -v 'request\\|allgather' log | sort")
                        .out())
                .contains("size 2", "0 finalize delay\n0 join\n1 finalize\n1 join\n");
        run(job + fault("wireup", "action=fail operation=join ranks=1") + "./app")
                .failedWith(1, "the join of rank 1 has failed");
        run(job + fault("wireup", "action=drop operation=finalize ranks=1") + "./app")
                .failedWith(1, "rank 1", "without finalizing");
    }

    @Test
    void aLostRequestIsExplainedAndALateOneIsWaitedFor() throws Exception {
        Mpi.MPICH_4.build(this, "world.c");
        run("-n 2 --timeout 4" + fault("wireup", "action=drop operation=request nth=2 ranks=1") + "./app")
                .failedWith(110, "rank 0 waits in PMI barrier 1", "rank 1 on");
        Result late = run("-n 2 --mca orte_wireup_warning_time 1"
                + fault("wireup", "action=delay operation=allgather delay=3500") + "./app");
        assertThat(late.ok()).startsWith("size 2");
        assertThat(late.err()).contains("has waited long");
    }

    @Test
    void aRanksOperationsAreRecordedFailedOrDropped() throws Exception {
        String probe = "-n 2 orrery probe";
        assertThat(run(probe + fault("pmix", "action=record log=log") + ">out; grep ^1 log")
                        .ok())
                .isEqualTo("1 fence\n1 fetch\n1 fence\n1 close\n");
        assertThat(run(probe + fault("pmix", "action=drop operation=fetch ranks=0"))
                        .err())
                .contains("rank 0 did not get the data of rank 1");
        assertThat(run(probe + fault("pmix", "action=fail operation=fence nth=2 ranks=1"))
                        .err())
                .contains("the fence of rank 1 has failed");
    }

    @Test
    void aFaultThatNeverFiresIsReportedAndTheSitesJarsStay() throws Exception {
        VendorJars.build(directory.resolve(".orrery/components/stamp.jar"), StampWireup.class, "1");

        Result unused = run("-n 2" + fault("wireup", "action=fail operation=join ranks=1") + "printenv STAMP");
        assertThat(unused.ok()).isEqualTo("1.0.0\n1.0.0\n");
        assertThat(unused.err())
                .contains("the wireup fault never fired on rank 1: it waits for join number 1 through pmi, and saw 0");
        assertThat(run("-n 1 --mca wireup pmi" + fault("wireup", "action=fail") + "true")
                        .err())
                .contains("the wireup fault cannot fire", "left out by wireup=pmi");
        assertThat(run("-n 1" + fault("pmix", "action=fail operation=fence nth=3") + "orrery probe")
                        .err()
                        .lines())
                .singleElement()
                .asString()
                .endsWith(
                        "the pmix fault never fired on rank 0: it waits for fence number 3 through native, and saw 2");
    }

    @Test
    void theyAreThereOnlyOnRequest() throws Exception {

        startDvm("");
        assertThat(sh("orrery component list").ok()).doesNotContain("fault");
        sh("orrery component install $DISTRIBUTION/extras/wireup-fault-*.jar && orrery submit true")
                .ok();
        sh("orrery submit" + fault("wireup", "action=explode") + "true")
                .failedWith(1, "wireup_fault_action", "record, delay");
    }

    @ParameterizedTest
    @CsvSource({"mpich,pmi,pmix", "openmpi,pmix,pmi"})
    void theTestKitTellsAComponentThatServesAnMpiFromOneThatDoesNot(String mpi, String serving, String other)
            throws Exception {
        Needs.programs("mpicc." + mpi);
        String kit = "$DISTRIBUTION/kit/check-wireup mpicc." + mpi + " --oversubscribe --mca wireup ";
        assertThat(sh(kit + serving).ok().lines()).hasSize(8).allMatch(line -> line.startsWith("ok"));
        assertThat(sh(kit + other).out()).contains("BROKEN  the ranks form one world");
    }
}
