package io.orrery.pmix.ext;

import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.testing.Offers;
import io.orrery.testing.TestSettings;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ExternalPmixTest {
    @Test
    void itNeedsARankAndARecentLibpmix() {
        assertThat(Offers.reasonOf(
                        new ExternalPmix().query(TestSettings.inEnvironment(Map.of("PMIX_NAMESPACE", "job")))))
                .contains("PMIX_RANK");
        var environment = Map.of("PMIX_NAMESPACE", "job", "PMIX_RANK", "0");
        Offers.assumeAccepted(new ExternalPmix().query(TestSettings.inEnvironment(environment)));
        assertThat(Offers.reasonOf(new ExternalPmix()
                        .query(TestSettings.of(Map.of("pmix_ext_library", "libm.so.6"), environment))))
                .contains("set pmix_ext_library");
    }
}
