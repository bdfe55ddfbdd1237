package io.orrery.pmix.s1;

import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.testing.Offers;
import io.orrery.testing.TestSettings;
import java.util.Map;
import org.junit.jupiter.api.Test;

class Slurm1PmixTest {
    @Test
    void itDeclinesInSallocsOwnShell() {
        assertThat(Offers.reasonOf(
                        new Slurm1Pmix().query(TestSettings.inEnvironment(Map.of("SLURM_STEP_ID", "4294967290")))))
                .contains("salloc");
    }

    @Test
    void itTakesSlurmsLibraryAndNoOther() {
        Offers.assumeAccepted(new Slurm1Pmix().query(TestSettings.inEnvironment(Map.of())));
        assertThat(Offers.reasonOf(
                        new Slurm1Pmix().query(TestSettings.of(Map.of("pmix_s1_library", "libm.so.6"), Map.of()))))
                .contains("libm.so.6", "set pmix_s1_library");
    }
}
