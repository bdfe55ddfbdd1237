package io.orrery.daemon;

import io.orrery.base.ProblemException;
import io.orrery.base.RawText;
import io.orrery.linux.process.ThisProcess;
import io.orrery.mca.Lease;
import io.orrery.mca.Selection;
import io.orrery.mca.Selector;
import io.orrery.mca.Settings;
import io.orrery.mca.Variable;
import io.orrery.support.ComponentCalls;
import io.orrery.support.gpu.VisibleGpus;
import io.orrery.topo.Topology;
import io.orrery.topo.TopologySource;
import java.util.Optional;
import java.util.function.Function;

/** Asks the selected topo component. */
public final class Topologies {
    public static final Variable<Boolean> FIND_DEVICES = Variable.flag(
                    "topo_base_find_devices",
                    "Look for GPUs and network cards. It is turned on for a job that asks for them, and for a DVM")
            .with(Variable.Flag.SETTABLE)
            .with(Variable.Flag.INTERNAL)
            .with(Variable.Flag.PER_DVM)
            .inScope(Variable.Scope.ALL_EQ);

    private Topologies() {}

    /** @param xml a file of hwloc XML; empty for this machine */
    public static Topology load(Selector selector, Settings settings, String xml) {
        if (xml.isEmpty() && settings.get(FIND_DEVICES)) {
            return VisibleGpus.restrict(
                    ask(selector, settings, "discoverWithDevices", source -> source.discoverWithDevices(settings)),
                    settings.environment());
        }
        return xml.isEmpty()
                ? ask(selector, settings, "discover", source -> source.discover(settings))
                : ask(
                        selector,
                        settings,
                        "read",
                        source -> source.read(RawText.resolve(settings.directory(), xml), settings));
    }

    /** Returns this machine with its devices as hwloc XML, if the component can. */
    public static Optional<String> describe(Selector selector, Settings settings) {
        return ask(selector, settings, "describe", source -> source.describe(settings));
    }

    private static <T> T ask(Selector selector, Settings settings, String call, Function<TopologySource, T> question) {
        try (Selection<TopologySource> selection = selector.select(TopologySource.FRAMEWORK, settings)) {
            if (selection.winners().isEmpty()) {
                throw new ProblemException(
                        "no topo component can describe " + ThisProcess.hostName(),
                        selection.declines(),
                        "allow the component flat, which always can");
            }
            Lease<TopologySource> source = selection.winners().get(0);
            return new ComponentCalls(TopologySource.FRAMEWORK, source, ThisProcess.hostName())
                    .call(call, () -> question.apply(source.get()));
        }
    }
}
