package io.orrery.placement.devices;

import io.orrery.placement.cluster.Layout;
import io.orrery.topo.CpuSet;
import io.orrery.topo.Device;
import io.orrery.topo.Level;

/** How far a device is from a rank's CPUs. On some machines a device is attached to one cache of its NUMA domain. */
final class Nearness {
    static final int ATTACHED = 0;
    static final int SAME_DOMAIN = 1;
    static final int SAME_SOCKET = 2;
    static final int FAR = 3;

    private Nearness() {}

    /** An unbound rank is near to all, and so is a device whose place is not known. */
    static int distance(Layout layout, CpuSet cpus, Device device) {
        if (cpus.isEmpty() || device.near().isEmpty() || cpus.intersects(device.near())) {
            return ATTACHED;
        }
        if (cpus.intersects(domainOf(layout, device))) {
            return SAME_DOMAIN;
        }
        return layout.machine
                        .indexesOf(Level.SOCKET, cpus)
                        .intersects(layout.machine.indexesOf(Level.SOCKET, device.near()))
                ? SAME_SOCKET
                : FAR;
    }

    /** Returns the CPUs of the NUMA domains that a device is in; none if its place is not known. */
    static CpuSet domainOf(Layout layout, Device device) {
        return layout.tier(Level.NUMA).objects.stream()
                .filter(device.near()::intersects)
                .reduce(device.near(), CpuSet::union);
    }
}
