package io.orrery.ras.sge;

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

class GridEngineSourceTest {
    @TempDir
    Path directory;

    private Allocation read(String text) throws IOException {
        Files.writeString(directory.resolve("hosts"), text);
        return new GridEngineSource().allocation(TestSettings.of(Map.of(), Map.of("PE_HOSTFILE", "hosts"), directory));
    }

    @Test
    void aHostsSlotsInSeveralQueuesAddUp() throws IOException {
        assertThat(read("b 4 all.q@b UNDEFINED\na 1 all.q@a 0,0:0,1\nb\t2 long.q@b <NULL>\n")
                        .slots())
                .hasToString("{b=6, a=1}");
    }

    @Test
    void aMissingOrBadCountIsRefusedWithItsLine() {
        assertThatThrownBy(() -> read("a 1\nb\n")).hasMessageContainingAll("PE_HOSTFILE hosts:2", "'b' has no number");
        assertThatThrownBy(() -> read("a 0 all.q")).hasMessageContainingAll("hosts:1", "'0'");
    }
}
