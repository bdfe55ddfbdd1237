package io.orrery.head.nodes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.mca.Inventory;
import io.orrery.protocol.Order;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ComponentHistoryTest {
    private final ComponentHistory history = new ComponentHistory();
    private List<Inventory.Installed> installed = List.of();

    /** Each component that is left is written as NAME:VERSION. */
    private void change(Order.Swap.Step step, String subject, String... left) {
        List<Inventory.Installed> after = Stream.of(left)
                .map(text -> new Inventory.Installed("wireup", text.split(":")[0], text.split(":")[1], "1", ""))
                .toList();
        history.add(step, subject.getBytes(UTF_8), installed, after);
        installed = after;
    }

    private Stream<String> subjects() {
        return history.changes().stream()
                .map(change -> new String(change.subject().array(), UTF_8));
    }

    @Test
    void aJarIsKeptWhileOneOfItsComponentsIsInUse() {
        change(Order.Swap.Step.PREPARE_INSTALL, "ab.jar", "a:1", "b:1");
        change(Order.Swap.Step.PREPARE_INSTALL, "a2.jar", "a:2", "b:1");
        change(Order.Swap.Step.PREPARE_INSTALL, "a3.jar", "a:3", "b:1");
        assertThat(subjects()).containsExactly("ab.jar", "a3.jar");
        change(Order.Swap.Step.PREPARE_REMOVAL, "b", "a:3");
        assertThat(subjects()).containsExactly("a3.jar", "b");
    }
}
