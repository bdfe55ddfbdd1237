package io.orrery.plm.pbs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.orrery.plm.DaemonLauncher;
import io.orrery.plm.Step;
import io.orrery.testing.Offers;
import io.orrery.testing.Scripts;
import io.orrery.testing.TestSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PbsLauncherTest {
    @TempDir
    Path root;

    private Step step(String tool, String host, Path directory) throws IOException {
        Scripts.write(root.resolve(tool), "");
        Path nodes = Files.writeString(root.resolve("nodes"), "a.example.org\na.example.org\nB.example.org\n");
        Map<String, String> environment = Map.of(
                "PATH",
                root.toString(),
                "HOME",
                "/home/kim",
                "TMPDIR",
                root + "/scratch",
                "PBS_JOBID",
                "7.server",
                "PBS_NODEFILE",
                nodes.toString());
        return new PbsLauncher()
                .steps(new DaemonLauncher.Request(
                        List.of(new DaemonLauncher.Target(host, "")),
                        2,
                        List.of("daemon"),
                        Map.of("V", "a b"),
                        TestSettings.of(Map.of(), environment, directory)))
                .get(0);
    }

    @Test
    void aHostIsNamedAsInTheNodeFileOrByItsLine() throws IOException {
        assertThat(step("pbsdsh", "b", root).command()).endsWith("-n", "2", "--", "/usr/bin/env", "V=a b", "daemon");
        assertThat(step("pbs_tmrsh", "b", root).command()).startsWith(root + "/pbs_tmrsh", "B.example.org");
        assertThatThrownBy(() -> step("pbs_tmrsh", "c", root)).hasMessageContaining("'c'");
    }

    @Test
    void theTicketAvoidsTheNodesOwnScratch() throws IOException {
        assertThat(step("pbsdsh", "a", root).ticketDirectory()).contains(root);
        assertThat(step("pbsdsh", "a", Files.createDirectory(root.resolve("scratch")))
                        .ticketDirectory())
                .contains(Path.of("/home/kim"));
    }

    @Test
    void aNodeFileAloneIsNoJob() {
        assertThat(Offers.reasonOf(new PbsLauncher().query(TestSettings.inEnvironment(Map.of("PBS_NODEFILE", "f")))))
                .contains("PBS_JOBID");
    }
}
