package io.orrery.placement.cluster;

import io.orrery.support.gpu.VisibleGpus;
import io.orrery.topo.Device;
import io.orrery.topo.Topology;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/** The GPUs of one node that a job may take: whole cards, or each tile by itself. */
public final class NodeGpus {
    /** @param tiles as in {@link Placement.Share} */
    public record Gpu(Device device, BitSet tiles) {}

    public final List<Gpu> all;
    /** Those of which no other job has a part. */
    public final List<Gpu> free;

    public NodeGpus(Topology machine, boolean byTile, BitSet busy) {
        var gpus = new ArrayList<Gpu>();
        List<Device> cards = machine.devices(Device.Kind.GPU);
        int first = 0;
        for (Device device : byTile ? VisibleGpus.tilesOf(cards, false) : cards) {
            var tiles = new BitSet();
            tiles.set(first, first + device.tiles());
            gpus.add(new Gpu(device, tiles));
            first += device.tiles();
        }
        all = List.copyOf(gpus);
        free = busy.isEmpty()
                ? all
                : gpus.stream().filter(gpu -> !gpu.tiles().intersects(busy)).toList();
    }
}
