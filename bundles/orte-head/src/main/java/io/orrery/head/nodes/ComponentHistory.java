package io.orrery.head.nodes;

import io.orrery.mca.Inventory;
import io.orrery.protocol.Order;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The changes of components that a new node must repeat to be like the others. Not thread-safe. */
final class ComponentHistory {
    /** @param brought the components that it added */
    record Change(Order.Swap.Step preparation, ByteBuffer subject, Set<Inventory.Installed> brought) {}

    private final List<Change> changes = new ArrayList<>();

    /**
     * Adds a change, given what new jobs got before and after it. A jar whose components have all been replaced or removed is
     * forgotten: it would take up memory, and might keep out a node that cannot load it.
     */
    void add(
            Order.Swap.Step preparation,
            byte[] subject,
            List<Inventory.Installed> before,
            List<Inventory.Installed> after) {
        changes.removeIf(change -> !change.brought().isEmpty() && Collections.disjoint(change.brought(), after));
        var brought = new HashSet<>(after);
        before.forEach(brought::remove);
        changes.add(new Change(preparation, ByteBuffer.wrap(subject), brought));
    }

    /** Returns them, oldest first. What one removes may have come in a jar that is forgotten. */
    List<Change> changes() {
        return List.copyOf(changes);
    }
}
