package io.orrery.head.nodes;

import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.api.JobComponent;
import io.orrery.base.Problem;
import io.orrery.protocol.Report;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class LaunchComponentsTest {
    private static final JobComponent PMI = JobComponent.of("wireup", "pmi", "1.0.0");
    private static final JobComponent ACME = JobComponent.of("wireup", "acme", "1.0.0");
    private static final JobComponent NEWER = JobComponent.of("wireup", "acme", "2.0.0");

    private final LaunchComponents launch = new LaunchComponents();

    private Optional<String> prepare(String host, List<String> declined, JobComponent... used) {
        return launch.onPrepared(host, new Report.Prepared(1, List.of(used), declined))
                .map(Problem::cause);
    }

    @Test
    void aNodeThatLacksAComponentIsNamedWhicheverReportsFirst() {
        assertThat(prepare("n1", List.of(), PMI)).isEmpty();
        assertThat(prepare("n2", List.of(), PMI)).isEmpty();
        assertThat(prepare("n3", List.of(), PMI, ACME))
                .contains("n3 has wireup:acme 1.0.0, and n1 lacks it or cannot use it");
    }

    @Test
    void aNodeThatDeclinesHidesNoDifferenceBetweenOthers() {
        assertThat(prepare("n1", List.of("wireup:acme"), PMI)).isEmpty();
        assertThat(prepare("n2", List.of(), PMI, ACME)).isEmpty();
        assertThat(prepare("n3", List.of(), PMI, NEWER)).contains("n2 has wireup:acme 1.0.0, and n3 has 2.0.0");
    }

    @Test
    void aJobHasTheComponentsOfAllItsLaunches() {
        assertThat(LaunchComponents.union(List.of(PMI, ACME), List.of(PMI, NEWER)))
                .containsExactly(PMI, ACME, NEWER);
    }
}
