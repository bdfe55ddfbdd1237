package io.orrery.pmi;

import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.mca.Settings;
import io.orrery.testing.Offers;
import io.orrery.testing.TestSettings;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class LaunchersTest {
    private static Optional<String> evidence(Map<String, String> environment) {
        return Launchers.evidenceOfPeers(TestSettings.inEnvironment(environment));
    }

    @Test
    void aSizeOfOneOutweighsARankExceptUnderPals() {
        assertThat(evidence(Map.of())).isEmpty();
        assertThat(evidence(Map.of("PMI_SIZE", "1", "PMIX_RANK", "0"))).isEmpty();
        assertThat(evidence(Map.of("PMI_SIZE", "1", "SLURM_STEP_NUM_TASKS", "2")))
                .contains("SLURM_STEP_NUM_TASKS is 2");
        assertThat(evidence(Map.of("PMIX_RANK", "0"))).contains("PMIX_RANK is 0");
        assertThat(evidence(Map.of("PALS_LOCAL_SIZE", "1", "PALS_RANKID", "0"))).contains("PALS_RANKID is 0");
    }

    @Test
    void theNearestAncestorThatIsALauncherDecides() {
        long parent = ProcessHandle.current().parent().orElseThrow().pid();
        Settings settings = TestSettings.inEnvironment(Map.of("ORRERY_DAEMON_PID", Long.toString(parent)));
        assertThat(Launchers.declineUnless(settings, Launchers.Kind.ORRERY)).isEmpty();
        assertThat(Launchers.declineUnless(settings, Launchers.Kind.SLURM).map(Offers::reasonOf))
                .contains("another launcher stands nearer: Orrery, pid " + parent);
    }
}
