package io.orrery.daemon;

import io.orrery.base.ProblemException;
import io.orrery.base.RawText;
import io.orrery.linux.process.ThisProcess;
import io.orrery.mca.Selection;
import io.orrery.mca.Selector;
import io.orrery.mca.Settings;
import io.orrery.topo.Topology;
import io.orrery.topo.TopologySource;

/** Asks the selected topo component. */
public final class Topologies {
    private Topologies() {}

    /** @param xml a file of hwloc XML; empty for this machine */
    public static Topology load(Selector selector, Settings settings, String xml) {
        try (Selection<TopologySource> selection = selector.select(TopologySource.FRAMEWORK, settings)) {
            if (selection.winners().isEmpty()) {
                throw new ProblemException(
                        "no topo component can describe " + ThisProcess.hostName(),
                        selection.declines(),
                        "allow the component flat, which always can");
            }
            TopologySource source = selection.winners().get(0).get();
            return xml.isEmpty()
                    ? source.discover(settings)
                    : source.read(RawText.resolve(settings.directory(), xml), settings);
        }
    }
}
