package io.orrery.plm.sge;

import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.mca.Offer;
import io.orrery.testing.Offers;
import io.orrery.testing.Scripts;
import io.orrery.testing.TestSettings;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class QrshLauncherTest {
    @TempDir
    Path bin;

    private Offer query(Map<String, String> variables, String mark) {
        return new QrshLauncher()
                .query(TestSettings.of(
                        variables,
                        Map.of(
                                "PATH",
                                "/nowhere",
                                "SGE_BINARY_PATH",
                                bin.toString(),
                                "JOB_ID",
                                "7",
                                "PE",
                                "mpi",
                                mark,
                                "1")));
    }

    @Test
    void itNeedsQrshAndAnEnvironmentThatAllowsTasks() throws IOException {
        assertThat(Offers.reasonOf(query(Map.of(), "SGE_RSH_COMMAND"))).contains("qrsh is not on PATH");
        Scripts.write(bin.resolve("qrsh"), "");
        assertThat(query(Map.of(), "SGE_RSH_COMMAND")).isInstanceOf(Offer.Accept.class);
        assertThat(Offers.reasonOf(query(Map.of(), "OTHER"))).contains("'mpi'", "control_slaves");
        assertThat(query(Map.of("plm_sge_qrsh", "qrsh"), "OTHER")).isInstanceOf(Offer.Accept.class);
    }
}
