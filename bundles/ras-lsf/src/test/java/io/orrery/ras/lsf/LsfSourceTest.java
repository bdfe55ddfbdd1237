package io.orrery.ras.lsf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.orrery.testing.TestSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LsfSourceTest {
    @TempDir
    Path directory;

    private Map<String, Integer> slots(Map<String, String> environment) {
        return new LsfSource()
                .allocation(TestSettings.of(Map.of(), environment, directory))
                .slots();
    }

    @Test
    void countsComeFirstThenTheFileThenTheList() throws IOException {
        Files.writeString(directory.resolve("hosts"), "f\nf\ng 3\n");
        var environment = new HashMap<>(Map.of("LSB_HOSTS", "b a b", "LSB_MCPU_HOSTS", ""));
        assertThat(slots(environment)).hasToString("{b=2, a=1}");
        environment.put("LSB_DJOB_HOSTFILE", "hosts");
        assertThat(slots(environment)).hasToString("{f=2, g=3}");
        environment.put("LSB_MCPU_HOSTS", "m 4 n 2 m 1 ");
        assertThat(slots(environment)).hasToString("{m=5, n=2}");
    }

    @Test
    void namesTheVariableThatIsMalformed() {
        assertThatThrownBy(() -> slots(Map.of("LSB_MCPU_HOSTS", "a 1 b")))
                .hasMessageContainingAll("LSB_MCPU_HOSTS", "'b' has no number");
        assertThatThrownBy(() -> slots(Map.of("LSB_DJOB_HOSTFILE", "gone")))
                .hasMessageContainingAll("LSB_DJOB_HOSTFILE", "no such file");
    }
}
