package io.orrery.cli.info;

import io.orrery.mca.Framework;
import io.orrery.mca.Inventory;
import io.orrery.mca.Lease;
import io.orrery.mca.Selection;
import java.util.List;

/** One of the ways in which {@code orrery info} prints. */
interface InfoFormat {
    void inventory(List<Inventory.Installed> components, List<VariableEntry> variables);

    void selection(Framework<?> framework, Selection<?> selection);

    static List<String> winners(Selection<?> selection) {
        return selection.winners().stream().map(Lease::name).toList();
    }
}
