package io.orrery.node;

import io.orrery.base.ProblemException;
import io.orrery.mca.Selection;
import io.orrery.mca.Selector;
import io.orrery.mca.Settings;
import io.orrery.topo.TopologySource;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Examines this node's hardware once, for all ranks that would each do so. Confined to the thread for chores. */
final class SharedTopology {
    private final Selector selector;
    private final Settings settings;
    private @Nullable String xml;

    SharedTopology(Selector selector, Settings settings) {
        this.selector = selector;
        this.settings = settings;
    }

    /** Returns nothing if the file cannot be made, since the ranks can do without. */
    Optional<Path> writeTo(Supplier<Path> directory) {
        try {
            if (xml == null) {
                xml = describe();
            }
            return xml.isEmpty()
                    ? Optional.empty()
                    : Optional.of(Files.writeString(directory.get().resolve("hwloc.xml"), xml));
        } catch (IOException | ProblemException e) {
            return Optional.empty();
        }
    }

    private String describe() {
        try (Selection<TopologySource> selection = selector.select(TopologySource.FRAMEWORK, settings)) {
            return selection.winners().isEmpty()
                    ? ""
                    : selection.winners().get(0).get().describe(settings).orElse("");
        }
    }
}
