package io.orrery.pmix.cray;

import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.testing.Offers;
import io.orrery.testing.TestSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CrayPmixTest {
    @TempDir
    Path proc;

    private String reason(Map<String, String> environment) {
        var variables = Map.of("pmix_cray_proc_root", proc.toString(), "pmix_cray_library", "libm.so.6");
        return Offers.reasonOf(new CrayPmix().query(TestSettings.of(variables, environment)));
    }

    @Test
    void underAlpsItNeedsACrayNodeAndAprunsMark() throws IOException {
        assertThat(reason(Map.of())).startsWith("not a Cray node");
        Files.createFile(proc.resolve("job"));
        assertThat(reason(Map.of())).startsWith("not started by aprun");
        Path task = proc.resolve("self/task")
                .resolve(Path.of("/proc/thread-self").toRealPath().getFileName());
        Files.createFile(Files.createDirectories(task).resolve("task_is_app"));
        assertThat(reason(Map.of("PMI_NO_FORK", "1"))).startsWith("cannot use libm.so.6");
        assertThat(List.of(
                        reason(Map.of()),
                        reason(Map.of("PMI_NO_FORK", "0")),
                        reason(Map.of("PALS_APID", "a", "PALS_RANKID", "0"))))
                .as("the library is not even tried where it would fork")
                .allSatisfy(reason -> assertThat(reason).contains("forks", "export PMI_NO_FORK=1"));
    }

    @Test
    void underPalsItNeedsOnlyTheVariablesUnlessADaemonForbidsIt() {
        assertThat(reason(Map.of("PALS_APID", "a", "PALS_RANKID", "0"))).startsWith("cannot use libm.so.6");
        assertThat(reason(Map.of("PALS_APID", "a", "PALS_RANKID", "0", "OMPI_NO_USE_CRAY_PMI", "1")))
                .contains("OMPI_NO_USE_CRAY_PMI");
    }
}
