package io.orrery.selector;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.orrery.base.ProblemException;
import io.orrery.mca.Inventory;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A component that throws or blocks harms only the selection that called it. */
class FaultyComponentTest {

    private Container container;

    @BeforeEach
    void start(@TempDir Path directory) throws Exception {

        container = new Container(directory);
        container.add("one", "bad", 3, 20);
        container.add("one", "good", 1, 10);
    }

    @AfterEach
    void stop() throws Exception {
        container.close();
    }

    @ParameterizedTest
    @CsvSource({"constructor,activation", "activate,activation", "variables,variables()", "query,query()"})
    void whateverItThrowsIsNamedAndLogged(String call, String wording) {
        for (Throwable thrown : List.of(
                new IllegalStateException("boom"),
                new AssertionError("boom"),
                new OutOfMemoryError("boom"),
                new IOException("boom"))) {
            container.script = made -> {
                if (made.equals("bad 3.0.0 " + call)) {
                    throw thrown;
                }
            };
            container.log.clear();
            container.warnings.clear();
            assertThat(container.winners(Container.ONE, Map.of())).containsExactly("good 1.0.0");
            assertThat(container.warnings)
                    .singleElement()
                    .asString()
                    .contains("one component bad", "3.0.0", wording, "boom");
            assertThat(container.log)
                    .singleElement()
                    .asString()
                    .contains("one component bad", wording, "at " + getClass().getName());

            assertThatThrownBy(() -> container.winners(Container.ONE, Map.of("one", "bad")))
                    .isInstanceOf(ProblemException.class)
                    .hasMessageContainingAll("'bad'", "3.0.0", wording, "boom");
        }
        container.script = made -> {};
        assertThat(container.winners(Container.ONE, Map.of())).containsExactly("bad 3.0.0");
    }

    @Test
    void aProblemFromAQueryEndsTheSelectionAndItsLeases() {
        container.script = call -> {
            if (call.equals("good 1.0.0 query")) {
                throw new ProblemException("the licence has expired", "", "");
            }
        };
        assertThatThrownBy(() -> container.winners(Container.ONE, Map.of())).hasMessageContaining("licence");
        assertThat(container.calls).contains("bad 3.0.0 deactivate", "good 1.0.0 deactivate");
    }

    @Test
    void theInventoryLeavesOutOnlyTheComponentThatThrows() {
        container.script = call -> assertThat(call).isNotEqualTo("bad 3.0.0 variables");
        assertThat(container.selector.inventory(container.settings(Map.of())).components())
                .extracting(Inventory.Installed::name)
                .containsExactly("good");
        assertThat(container.warnings).singleElement().asString().contains("one component bad", "variables()");
    }

    /** A lock held across the call would hang this test until its time limit. */
    @ParameterizedTest
    @ValueSource(strings = {"constructor", "activate", "variables", "query"})
    void whileItBlocksOthersSelectAndSwap(String call) throws Exception {
        var blocked = new CountDownLatch(1);
        var release = new CountDownLatch(1);
        container.script = made -> {
            if (made.equals("bad 3.0.0 " + call) && blocked.getCount() > 0) {
                blocked.countDown();
                release.await();
            }
        };
        var stuck = CompletableFuture.supplyAsync(
                () -> container.winners(Container.ONE, Map.of()), task -> new Thread(task).start());
        blocked.await();
        try {
            assertThat(container.winners(Container.ONE, Map.of("one", "^bad"))).containsExactly("good 1.0.0");
            if (call.equals("variables") || call.equals("query")) {
                assertThat(container.winners(Container.ONE, Map.of())).containsExactly("bad 3.0.0");
            }
            container
                    .selector
                    .prepareInstall(Container.jar("all", "fresh", 1, 10))
                    .commit();
            assertThat(container.winners(Container.ALL, Map.of())).containsExactly("fresh 1.0.0");
            container.selector.prepareRemoval("bad").commit();
            assertThat(container.winners(Container.ONE, Map.of())).containsExactly("good 1.0.0");
            assertThat(stuck).isNotDone();
        } finally {
            release.countDown();
        }
        assertThat(stuck.get()).containsExactly("bad 3.0.0");
    }
}
