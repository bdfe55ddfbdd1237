package io.orrery.ras.pbs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.orrery.ras.Allocation;
import io.orrery.testing.TestSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PbsSourceTest {
    @TempDir
    Path directory;

    private Allocation read(String text) throws IOException {
        Files.writeString(directory.resolve("nodes"), text);
        return new PbsSource().allocation(TestSettings.of(Map.of(), Map.of("PBS_NODEFILE", "nodes"), directory));
    }

    @Test
    void eachLineIsASlot() throws IOException {
        assertThat(read("b\r\na\r\n\r\n# note\r\n\tb ").slots()).hasToString("{b=2, a=1}");
    }

    @Test
    void aMalformedFileIsRefusedWithItsLine() {
        assertThatThrownBy(() -> read("a\nb 4\n")).hasMessageContainingAll("PBS_NODEFILE nodes:2", "'4'");
        assertThatThrownBy(() -> read("-oProxyCommand")).hasMessageContaining("not a host name");
        assertThatThrownBy(() -> read("\n")).hasMessageContaining("0 nodes");
    }
}
