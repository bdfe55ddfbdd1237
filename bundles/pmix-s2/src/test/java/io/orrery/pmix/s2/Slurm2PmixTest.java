package io.orrery.pmix.s2;

import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.linux.descriptor.Descriptors;
import io.orrery.testing.Offers;
import io.orrery.testing.TestSettings;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.Test;

class Slurm2PmixTest {
    @Test
    void itNeedsAnOpenSocketAndSlurmsLibrary() throws IOException {
        assertThat(Offers.reasonOf(new Slurm2Pmix().query(TestSettings.inEnvironment(Map.of("PMI_FD", "999999")))))
                .contains("PMI_FD");
        Descriptors.Ends socket = Descriptors.socketPair();
        try {
            var environment = Map.of("PMI_FD", Integer.toString(socket.theirs()));
            Offers.assumeAccepted(new Slurm2Pmix().query(TestSettings.inEnvironment(environment)));
            assertThat(Offers.reasonOf(new Slurm2Pmix()
                            .query(TestSettings.of(Map.of("pmix_s2_library", "libm.so.6"), environment))))
                    .contains("set pmix_s2_library");
        } finally {
            Descriptors.close(socket.ours());
            Descriptors.close(socket.theirs());
        }
    }
}
