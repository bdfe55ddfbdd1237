package io.orrery.wireup.fault;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.orrery.base.Problem;
import io.orrery.mca.Offer;
import io.orrery.mca.Settings;
import io.orrery.pmi.FaultPlan;
import io.orrery.support.Ranges;
import io.orrery.testing.PlainSelector;
import io.orrery.testing.TestSettings;
import io.orrery.wireup.JobMap;
import io.orrery.wireup.RankSetup;
import io.orrery.wireup.Wireup;
import io.orrery.wireup.WireupJob;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class FaultSessionTest {
    /** What has reached the node, as in {@code joined 0}. */
    private final List<String> calls = new ArrayList<>();

    private final List<Runnable> delayed = new ArrayList<>();
    private WireupJob seenByComponent;

    private final Wireup component = new Wireup() {
        @Override
        public Offer query(Settings settings) {
            return new Offer.Accept(1);
        }

        @Override
        public Wireup.Session open(WireupJob job) {
            seenByComponent = job;
            return new Wireup.Session() {
                @Override
                public void prepare(RankSetup rank) {}

                @Override
                public void close() {
                    throw new AssertionError("in close");
                }
            };
        }
    };

    /** Returns a job with ranks 0 and 1 on this node, and rank 2 on another. */
    private WireupJob job(Map<String, String> variables) {
        return (WireupJob) Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {WireupJob.class},
                (proxy, method, arguments) -> switch (method.getName()) {
                    case "settings" -> TestSettings.of(variables, Map.of());
                    case "map" -> new JobMap(List.of("a", "b"), new int[] {0, 0, 1}, List.of(3), 3);
                    case "node" -> 0;
                    case "after" -> delayed.add((Runnable) arguments[1]);
                    default ->
                        calls.add(method.getName() + " "
                                + (arguments[0] instanceof Problem problem ? problem.what() : arguments[0]));
                });
    }

    private void open(String action, String operation, String ranks) {
        var variables =
                Map.of("wireup_fault_action", action, "wireup_fault_operation", operation, "wireup_fault_ranks", ranks);
        new FaultWireup(new PlainSelector().with("pmi", component)).open(job(variables));
    }

    @Test
    void onlyTheChosenOperationOfTheChosenRankIsDropped() {
        open("drop", "finalize", "1");
        seenByComponent.joined(1);
        seenByComponent.finalized(0);
        seenByComponent.finalized(1);
        assertThat(calls).containsExactly("joined 1", "finalized 0");
    }

    @Test
    void aDelayedOperationGoesOnWhenTheNodesTimerFires() {
        open("delay", "join", "");
        seenByComponent.joined(0);
        assertThat(calls).isEmpty();
        delayed.forEach(Runnable::run);
        assertThat(calls).containsExactly("joined 0");
    }

    @Test
    void anAllgatherFailsIfOneOfItsRanksIsToFail() {
        open("fail", "allgather", "1");
        seenByComponent.allgather(Ranges.parse("0,2", 2), new byte[0], all -> {});
        seenByComponent.allgather(new BitSet(), new byte[0], all -> {});
        assertThat(calls).containsExactly("allgather {0, 2}", "fail the allgather of rank 1 has failed");
    }

    @Test
    void theComponentIsReleasedEvenIfItsCloseThrows() {
        WireupJob job = job(Map.of("wireup_fault_action", "drop"));
        var plan = new FaultPlan(new FaultPlan.Variables("wireup"), job.settings(), 3);
        var session = new FaultSession(job, plan, component, () -> calls.add("released"));
        assertThatThrownBy(session::close).hasMessage("in close");
        assertThat(calls).containsExactly("released");
    }

    @Test
    void aComponentThatIsNotThereCannotBeWrapped() {
        var selector = new PlainSelector().with("pmi", component);
        WireupJob job = job(Map.of("wireup_fault_action", "drop", "wireup_fault_wraps", "nosuch"));
        assertThatThrownBy(() -> new FaultWireup(selector).open(job)).hasMessageContaining("'nosuch'");
        assertThat(selector.leased()).isEmpty();
    }
}
