package io.orrery.node.session;

import io.orrery.base.ProblemException;
import io.orrery.daemon.Topologies;
import io.orrery.mca.Selector;
import io.orrery.mca.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Examines this node's hardware once, for all ranks that would each do so. Safe from any thread. */
public final class SharedTopology {
    private final Selector selector;
    private final Settings settings;
    private @Nullable String xml;

    public SharedTopology(Selector selector, Settings settings) {
        this.selector = selector;
        this.settings = settings;
    }

    /** Returns nothing if the file cannot be made, since the ranks can do without. */
    Optional<Path> writeTo(Supplier<Path> directory) {
        try {
            String text = description();
            return text.isEmpty()
                    ? Optional.empty()
                    : Optional.of(Files.writeString(directory.get().resolve("hwloc.xml"), text));
        } catch (IOException | ProblemException e) {
            System.getLogger("io.orrery").log(System.Logger.Level.DEBUG, "cannot share the topology", e);
            return Optional.empty();
        }
    }

    private synchronized String description() {
        if (xml == null) {
            xml = Topologies.describe(selector, settings).orElse("");
        }
        return xml;
    }
}
