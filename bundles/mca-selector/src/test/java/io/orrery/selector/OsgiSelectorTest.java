package io.orrery.selector;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.orrery.base.Problem;
import io.orrery.mca.Inventory;
import io.orrery.mca.Lease;
import io.orrery.mca.Selection;
import io.orrery.support.Installer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.osgi.framework.Bundle;

class OsgiSelectorTest {
    private Container container;

    @BeforeEach
    void start(@TempDir Path directory) throws Exception {
        container = new Container(directory);
    }

    @AfterEach
    void stop() throws Exception {
        container.close();
    }

    @Test
    void theHighestPriorityWinsAndATieGoesToTheEarlierName() throws Exception {
        container.add("one", "a", 1, 10);
        container.add("one", "c", 1, 20);
        container.add("one", "b", 1, 20);
        container.add("one", "d", 1, -1);
        try (Selection<Demo> selection = container.selector.select(Container.ONE, container.settings(Map.of()))) {
            assertThat(selection.winners()).extracting(Lease::name).containsExactly("b");
            assertThat(selection.declines()).isEqualTo("d: not today");
            assertThat(container.calls)
                    .filteredOn(call -> call.endsWith("deactivate"))
                    .containsExactlyInAnyOrder("a 1.0.0 deactivate", "c 1.0.0 deactivate", "d 1.0.0 deactivate");
        }
        assertThat(container.winners(Container.ONE, Map.of("one_a_priority", "21")))
                .containsExactly("a 1.0.0");
        assertThat(container.warnings).isEmpty();
    }

    @Test
    void aComponentThatIsLeftOutIsNeverStarted() throws Exception {
        container.add("all", "a", 1, 10);
        container.add("all", "b", 1, 20);
        container.add("all", "c", 1, 30);
        assertThat(container.winners(Container.ALL, Map.of("all", "^c"))).containsExactly("b 1.0.0", "a 1.0.0");
        assertThat(container.bundles("c").get(0).getState()).isNotEqualTo(Bundle.ACTIVE);
    }

    @Test
    void aWinnerStaysActiveBetweenJobs() throws Exception {
        container.add("one", "a", 1, 10);
        container.winners(Container.ONE, Map.of());
        container.winners(Container.ONE, Map.of());
        assertThat(container.calls).containsOnlyOnce("a 1.0.0 activate").doesNotContain("a 1.0.0 deactivate");
        container.selector.closeIdle();
        assertThat(container.calls).endsWith("a 1.0.0 deactivate");
    }

    @Test
    void anOldVersionGoesAfterItsLastLease() throws Exception {
        container.add("one", "a", 1, 10);
        try (Selection<Demo> old = container.selector.select(Container.ONE, container.settings(Map.of()))) {
            Installer.Change change = container.selector.prepareInstall(Container.jar("one", "a", 2, 10));
            assertThat(container.winners(Container.ONE, Map.of())).containsExactly("a 1.0.0");
            change.commit();
            assertThat(container.winners(Container.ONE, Map.of())).containsExactly("a 2.0.0");
            assertThat(old.winners().get(0).get()).isNotNull();
            assertThat(container.bundles("a")).hasSize(2);
        }
        assertThat(container.bundles("a"))
                .extracting(bundle -> bundle.getVersion().getMajor())
                .containsExactly(2);
    }

    @Test
    void aSwapThatIsRefusedOrRolledBackLeavesNothing() throws Exception {
        container.add("one", "a", 2, 10);
        container.winners(Container.ONE, Map.of());
        container.selector.prepareInstall(Container.jar("one", "a", 3, 10)).rollBack();
        assertThatThrownBy(() -> container.selector.prepareInstall(Container.jar("one", "a", 1, 10)))
                .hasMessageContaining("never be used");
        assertThatThrownBy(() -> container.selector.prepareInstall(Container.jar("none", "a", 4, 10)))
                .hasMessageContaining("no framework 'none'");
        container.script = call -> assertThat(call).isNotEqualTo("a 5.0.0 variables");
        assertThatThrownBy(() -> container.selector.prepareInstall(Container.jar("one", "a", 5, 10)))
                .hasMessageContainingAll("5.0.0", "variables()");
        assertThat(container.bundles("a")).hasSize(1);
        assertThat(container.winners(Container.ONE, Map.of())).containsExactly("a 2.0.0");
    }

    @Test
    void aRemovedComponentIsNotSelectedAgain() throws Exception {
        container.add("one", "a", 1, 10);
        container.add("one", "b", 1, 20);
        container.winners(Container.ONE, Map.of());
        container.selector.prepareRemoval("one:b").commit();
        assertThat(container.winners(Container.ONE, Map.of())).containsExactly("a 1.0.0");
        assertThat(container.selector.installed())
                .extracting(Inventory.Installed::name)
                .containsExactly("a");
    }

    @Test
    void aLeaseIsRevokedWhenTheHostStopsItsBundle() throws Exception {
        container.add("one", "a", 1, 10);
        try (Selection<Demo> selection = container.selector.select(Container.ONE, container.settings(Map.of()))) {
            var told = new ArrayList<Problem>();
            selection.winners().get(0).onRevoked(told::add);
            container.bundles("a").get(0).stop();
            assertThat(told)
                    .singleElement()
                    .extracting(Problem::what)
                    .asString()
                    .contains("one component a", "1.0.0");
            assertThatThrownBy(selection.winners().get(0)::get).hasMessageContaining("went away");
        }
    }

    @Test
    void selectionsDuringSwapsAlwaysFindOneVersion() throws Exception {
        container.add("one", "a", 1, 10);
        var swapping = new AtomicBoolean(true);
        container.winners(Container.ONE, Map.of());
        var selecting = CompletableFuture.runAsync(
                () -> {
                    while (swapping.get()) {
                        assertThat(container.winners(Container.ONE, Map.of())).hasSize(1);
                    }
                },
                task -> new Thread(task).start());
        try {
            for (int major = 2; major <= 20; major++) {
                container
                        .selector
                        .prepareInstall(Container.jar("one", "a", major, 10))
                        .commit();
            }
        } finally {
            swapping.set(false);
        }
        selecting.get();
        assertThat(container.warnings).isEmpty();
        assertThat(container.winners(Container.ONE, Map.of())).containsExactly("a 20.0.0");
    }
}
