package io.orrery.pmix.fault;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.orrery.pmix.Connection;
import io.orrery.testing.MemoryLauncher;
import io.orrery.testing.PlainSelector;
import io.orrery.testing.TestSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FaultPmixTest {
    @TempDir
    Path directory;

    private final MemoryLauncher launcher = new MemoryLauncher(1);
    private final PlainSelector selector = new PlainSelector().with("memory", launcher.component(0));

    private Connection connect(Map<String, String> variables) {
        return new FaultPmix(selector).connect(TestSettings.of(variables, Map.of(), directory));
    }

    private static void fence(Connection connection) {
        connection.fence(new byte[0], new BitSet(), true).join();
    }

    @Test
    void aDroppedCallSeemsToSucceedAndIsRecorded() throws IOException {
        Connection connection =
                connect(Map.of("pmix_fault_action", "drop", "pmix_fault_nth", "2", "pmix_fault_log", "log"));
        fence(connection);
        fence(connection);
        connection.close();
        assertThat(launcher.calls()).containsExactly("0 fence", "0 close");
        assertThat(Files.readAllLines(directory.resolve("log"))).containsExactly("0 fence", "0 fence drop", "0 close");
    }

    @Test
    void theLeaseEndsEvenIfClosingFails() {
        Connection connection = connect(Map.of("pmix_fault_action", "fail", "pmix_fault_operation", "close"));
        fence(connection);
        assertThat(selector.leased()).containsExactly("memory");
        assertThatThrownBy(connection::close).hasMessageContaining("the close of rank 0");
        assertThat(selector.leased()).isEmpty();
    }

    @Test
    void aBadPlanIsRefusedAndHoldsNoLease() {
        assertThatThrownBy(() -> connect(Map.of("pmix_fault_action", "drop", "pmix_fault_wraps", "^memory")))
                .hasMessageContaining("nothing to wrap");
        assertThatThrownBy(() -> connect(Map.of("pmix_fault_action", "explode")))
                .hasMessageContaining("'explode'");
        assertThat(selector.leased()).isEmpty();
    }
}
