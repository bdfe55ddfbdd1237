package io.orrery.pmix.cnos;

import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.testing.Offers;
import io.orrery.testing.TestSettings;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CnosPmixTest {
    @ParameterizedTest
    @ValueSource(strings = {"libnone.so.1", "libm.so.6,libnone.so.1", "libm.so.6,libc.so.6"})
    void itDeclinesUnlessAllLibrariesLoadAndOneIsCnos(String libraries) {
        assertThat(Offers.reasonOf(
                        new CnosPmix().query(TestSettings.of(Map.of("pmix_cnos_libraries", libraries), Map.of()))))
                .contains(libraries, "set pmix_cnos_libraries");
    }
}
