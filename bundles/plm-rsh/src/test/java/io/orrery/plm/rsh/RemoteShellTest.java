package io.orrery.plm.rsh;

import static java.nio.charset.StandardCharsets.UTF_8;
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

class RemoteShellTest {
    @TempDir
    Path bin;

    private final RemoteShell launcher = new RemoteShell();

    private Settings settings(Map<String, String> variables) {
        return TestSettings.of(variables, Map.of("PATH", bin.toString()));
    }

    private List<Step> steps(Map<String, String> variables, Map<String, String> environment, String... daemon) {
        var targets = List.of(new DaemonLauncher.Target("a", ""), new DaemonLauncher.Target("b", "kim"));
        return launcher.steps(
                new DaemonLauncher.Request(targets, 0, List.of(daemon), environment, settings(variables)));
    }

    @Test
    void theFirstAgentOnThePathIsUsed() throws IOException {
        assertThat(Offers.reasonOf(launcher.query(settings(Map.of())))).contains("'ssh : rsh'", "PATH");
        Scripts.write(bin.resolve("rsh"), "");
        for (String agents : List.of("ssh : rsh -n", "ssh:rsh -n", "rsh -n : ssh")) {
            assertThat(steps(Map.of("orte_rsh_agent", agents), Map.of(), "d")
                            .get(0)
                            .command())
                    .startsWith(bin + "/rsh", "-n", "a");
        }
    }

    @Test
    void sshNeverPromptsAndTheUsersOptionsComeFirst() throws IOException {
        Scripts.write(bin.resolve("ssh"), "");
        List<Step> steps = steps(Map.of("plm_rsh_args", "-p 22", "orte_heartbeat_timeout", "7"), Map.of(), "d");
        assertThat(steps).hasSize(2);
        assertThat(steps.get(0).command()).doesNotContain("-l");
        assertThat(steps.get(1).command())
                .startsWith(
                        bin + "/ssh",
                        "-p",
                        "22",
                        "-T",
                        "-o",
                        "BatchMode=yes",
                        "-o",
                        "ConnectTimeout=7",
                        "-l",
                        "kim",
                        "b");
        assertThat(steps(Map.of("orte_xterm", "0"), Map.of(), "d").get(0).command())
                .contains("-X");
    }

    @Test
    void wordsPassThroughARealShellUnchanged() throws Exception {
        Scripts.write(bin.resolve("rsh"), "exec /bin/sh -c \"$2\"");
        String word = "it's a \"$HOME\" `x` \\ ! * ;\n";
        Step step = steps(Map.of(), Map.of("V", word), "/bin/sh", "-c", "printf '%s|%s' \"$V\" \"$0\"", word)
                .get(0);
        Process shell =
                new ProcessBuilder(step.command()).redirectErrorStream(true).start();
        assertThat(new String(shell.getInputStream().readAllBytes(), UTF_8)).isEqualTo(word + "|" + word);
    }
}
