package io.orrery.link.launch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.orrery.base.Problem;
import io.orrery.base.ProblemException;
import io.orrery.mca.Lease;
import io.orrery.mca.Offer;
import io.orrery.mca.Settings;
import io.orrery.plm.DaemonLauncher;
import io.orrery.plm.Step;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class GuardedLauncherTest {
    private static final DaemonLauncher.Target HOST = new DaemonLauncher.Target("n1", "");

    private record Vendor(Supplier<List<Step>> plan) implements DaemonLauncher, Lease<DaemonLauncher> {
        @Override
        public List<Step> steps(Request request) {
            return plan.get();
        }

        @Override
        public Offer query(Settings settings) {
            return new Offer.Accept(1);
        }

        @Override
        public String name() {
            return "vendor";
        }

        @Override
        public DaemonLauncher get() {
            return this;
        }

        @Override
        public void onRevoked(Consumer<Problem> listener) {}

        @Override
        public void close() {}
    }

    private static List<Step> stepsOf(Supplier<List<Step>> plan) {
        return new GuardedLauncher(new Vendor(plan))
                .steps(new DaemonLauncher.Request(List.of(HOST), 0, List.of("daemon"), Map.of(), null));
    }

    private static Step step(Predicate<String> reportsExit) {
        return new Step(List.of("/bin/true"), Map.of(), List.of(HOST), "", Optional.empty(), reportsExit);
    }

    private static void assertBlames(String call, Runnable action) {
        assertThatThrownBy(action::run)
                .isInstanceOfSatisfying(
                        ProblemException.class,
                        thrown -> assertThat(thrown.problem().what())
                                .startsWith("the plm component vendor 0.0.0 failed in " + call));
    }

    @Test
    void whatItThrowsAndStepsThatMissOrRepeatATargetAreBlamedOnIt() {
        assertBlames(
                "steps",
                () -> stepsOf(() -> {
                    throw new AssertionError("a bug");
                }));
        assertBlames("steps", () -> stepsOf(List::of));
        assertBlames("steps", () -> stepsOf(() -> List.of(step(line -> false), step(line -> false))));
    }

    @Test
    void soIsWhatAStepThrowsLater() {
        Step step = stepsOf(() -> List.of(step(line -> line.charAt(0) == 'x'))).get(0);
        assertThat(step.reportsExit().test("x")).isTrue();
        assertBlames("reportsExit", () -> {
            var unused = step.reportsExit().test("");
        });
    }
}
