package io.orrery.plm.lsf;

import static org.assertj.core.api.Assertions.assertThat;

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
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BlaunchLauncherTest {
    @TempDir
    Path bin;

    @Test
    void theSitesChoiceForLostTasksHoldsAndThisNodesBindingStaysHere() throws IOException {
        Scripts.write(bin.resolve("blaunch"), "");
        Settings settings = TestSettings.inEnvironment(Map.of(
                "PATH", bin.toString(), "LSB_DJOB_RTASK_GONE_ACTION", "KILLJOB_TASKEXIT", "LSB_BIND_CPU_LIST", "0"));
        Step step = new BlaunchLauncher()
                .steps(new DaemonLauncher.Request(
                        List.of(new DaemonLauncher.Target("a", "")), 2, List.of("daemon"), Map.of("V", "1"), settings))
                .get(0);
        assertThat(step.environment())
                .containsEntry("LSB_DJOB_RTASK_GONE_ACTION", "KILLJOB_TASKEXIT")
                .containsEntry("V", "1")
                .doesNotContainKey("LSB_BIND_CPU_LIST");
        assertThat(Offers.reasonOf(new BlaunchLauncher().query(settings))).contains("LSB_JOBID");
    }
}
