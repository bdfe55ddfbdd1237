package io.orrery.hwloc;

import io.orrery.base.ProblemException;
import io.orrery.base.RawText;
import io.orrery.headline.Headline;
import io.orrery.linux.process.ThisProcess;
import io.orrery.mca.McaComponent;
import io.orrery.mca.Offer;
import io.orrery.mca.Settings;
import io.orrery.topo.CpuSet;
import io.orrery.topo.Level;
import io.orrery.topo.Topology;
import io.orrery.topo.TopologySource;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import org.osgi.service.component.annotations.Component;

/** The CPUs of the affinity mask, each taken for a core. It keeps jobs running where libhwloc is missing. */
@Component
@McaComponent(framework = "topo", component = "flat", priority = FlatSource.PRIORITY)
public final class FlatSource implements TopologySource {
    static final int PRIORITY = 10;

    @Override
    public Offer query(Settings settings) {
        return new Offer.Accept(PRIORITY);
    }

    @Override
    public Topology discover(Settings settings) {
        BitSet mask = ThisProcess.allowedCpus();
        var cpus = new ArrayList<CpuSet>();
        for (int cpu = mask.nextSetBit(0); cpu >= 0; cpu = mask.nextSetBit(cpu + 1)) {
            cpus.add(CpuSet.parse(Integer.toString(cpu)));
        }
        return new Topology(Map.of(Level.CORE, cpus, Level.HWTHREAD, cpus), List.of(), CpuSet.of(mask));
    }

    @Override
    public Topology read(Path xml, Settings settings) {
        throw new ProblemException(
                Headline.CANNOT_READ.with("the topology " + RawText.of(xml)),
                "that needs the topo component hwloc, and flat was selected",
                "orrery info --select topo says why");
    }
}
