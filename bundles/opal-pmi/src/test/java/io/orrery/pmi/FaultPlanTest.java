package io.orrery.pmi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.orrery.base.ProblemException;
import io.orrery.mca.Settings;
import io.orrery.testing.TestSettings;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FaultPlanTest {
    private static FaultPlan plan(String action, String name, String value) {
        Settings settings = TestSettings.of(Map.of("x_fault_action", action, "x_fault_" + name, value), Map.of());
        return new FaultPlan(new FaultPlan.Variables("x", "fence", "close"), settings, 2);
    }

    @Test
    void eachRanksOperationsAreCountedApart() {
        FaultPlan plan = plan("DROP", "nth", "2");
        assertThat(Stream.of(0, 1, 0, 0, 1).map(rank -> plan.next(rank, "fence").name()))
                .containsExactly("RECORD", "RECORD", "DROP", "RECORD", "DROP");
    }

    @Test
    void aFaultIsUnfiredUntilOneOfItsRanksHasGotIt() {
        FaultPlan plan = plan("drop", "ranks", "1");
        plan.next(0, "fence");

        assertThat(plan.unfired(new int[] {0}, "pmi"))
                .as("on a node without its ranks")
                .isEmpty();
        assertThat(plan.unfired(new int[] {0, 1}, "pmi").orElseThrow()).contains("never fired on rank 1:", "saw 0");
        plan.next(1, "fence");
        assertThat(plan.unfired(new int[] {0, 1}, "pmi")).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"drop,operation,fetch,'fetch'", "drop,ranks,2,x_fault_ranks", "record,nth,1,nowhere to record"})
    void nonsenseIsRefused(String action, String name, String value, String message) {
        assertThatThrownBy(() -> plan(action, name, value))
                .isInstanceOf(ProblemException.class)
                .hasMessageContaining(message);
    }
}
