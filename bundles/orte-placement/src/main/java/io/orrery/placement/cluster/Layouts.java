package io.orrery.placement.cluster;

import io.orrery.topo.Level;
import io.orrery.topo.Topology;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;

/** The layouts of a cluster's kinds of nodes, each worked out once for all its jobs. Safe from any thread. */
public final class Layouts {
    private final Map<Topology, Map<Level, Layout>> known = new HashMap<>();

    Layouts() {}

    public synchronized Layout of(Topology machine, Level cpuLevel) {
        return known.computeIfAbsent(machine, unseen -> new EnumMap<>(Level.class))
                .computeIfAbsent(cpuLevel, level -> new Layout(machine, level));
    }
}
