package io.orrery.plm.alps;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.orrery.mca.Offer;
import io.orrery.mca.Settings;
import io.orrery.plm.DaemonLauncher;
import io.orrery.plm.Step;
import io.orrery.testing.Offers;
import io.orrery.testing.Scripts;
import io.orrery.testing.TestSettings;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AprunLauncherTest {
    private static final String ALPS = "BASIL_RESERVATION_ID";
    private static final String PALS = "PBS_NODEFILE";

    @TempDir
    Path bin;

    private Settings settings(String mark) {
        return TestSettings.of(Map.of(), Map.of("PATH", bin.toString(), mark, "1"), bin);
    }

    private Step step(String mark, int allocated, String... hosts) throws IOException {
        Scripts.write(bin.resolve("aprun"), "");
        var targets = Stream.of(hosts)
                .map(host -> new DaemonLauncher.Target(host, ""))
                .toList();
        return new AprunLauncher()
                .steps(new DaemonLauncher.Request(targets, allocated, List.of("daemon"), Map.of(), settings(mark)))
                .get(0);
    }

    @Test
    void itNeedsAReservationAndAprun() throws IOException {
        assertThat(Offers.reasonOf(new AprunLauncher().query(settings(ALPS)))).isEqualTo("aprun is not on PATH");
        Scripts.write(bin.resolve("aprun"), "");
        assertThat(Offers.reasonOf(new AprunLauncher().query(settings("OTHER"))))
                .contains(ALPS);
        assertThat(new AprunLauncher().query(settings(PALS))).isInstanceOf(Offer.Accept.class);
    }

    @Test
    void alpsTakesNumbersAndPalsTakesNames() throws IOException {
        Step alps = step(ALPS, 3, "nid00040", "7");
        assertThat(alps.command()).endsWith("-n", "2", "-N", "1", "-cc", "none", "-L", "40,7", "daemon");
        assertThat(alps.indexVariable()).isEqualTo("ALPS_APP_PE");
        Step pals = step(PALS, 3, "x1", "x2");
        assertThat(pals.command()).endsWith("--cc", "none", "-L", "x1,x2", "daemon");
        assertThat(pals.indexVariable()).isEqualTo("PALS_NODEID");
        assertThatThrownBy(() -> step(ALPS, 3, "login")).hasMessageContaining("'login'");
    }

    @Test
    void theWholeReservationNeedsNoListAndTheTicketGoesThroughAFile() throws IOException {
        Step step = step(ALPS, 2, "1", "2");
        assertThat(step.command()).doesNotContain("-L");
        assertThat(step.ticketDirectory()).contains(bin);
    }
}
