package io.orrery.dvm.remote;

import io.orrery.support.json.JsonObject;
import io.orrery.topo.CpuSet;
import io.orrery.topo.Device;
import io.orrery.topo.Level;
import io.orrery.topo.Topology;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.stream.Stream;

/** A node's hardware, as JSON. The daemons' form would do, but protobuf never lets go of a message's class, so an OSGi host could not unload Orrery. */
final class TopologyJson {
    private TopologyJson() {}

    static JsonObject write(Topology topology) {
        var levels = new JsonObject();
        for (Level level : Level.values()) {
            levels.put(level.name(), lists(topology.objects(level)));
        }
        var memoryNodes = new JsonObject();
        topology.memoryNodes().forEach((number, near) -> memoryNodes.put(number.toString(), near.toString()));
        return new JsonObject()
                .put("levels", levels)
                .put("cpu_kinds", lists(topology.cpuKinds()))
                .put("allowed", topology.allowed().toString())
                .put("processor", JsonObject.of(topology.processor()))
                .put("memory_nodes", memoryNodes)
                .put(
                        "devices",
                        Stream.of(Device.Kind.values())
                                .flatMap(kind -> topology.devices(kind).stream())
                                .map(TopologyJson::write)
                                .toList());
    }

    static Topology read(JsonObject json) {
        var objects = new EnumMap<Level, List<CpuSet>>(Level.class);
        for (Level level : Level.values()) {
            objects.put(level, sets(json.object("levels").texts(level.name())));
        }
        var memoryNodes = new HashMap<Integer, CpuSet>();
        json.object("memory_nodes")
                .toTexts()
                .forEach((number, near) -> memoryNodes.put(Integer.valueOf(number), CpuSet.parse(near)));
        return new Topology(
                        objects,
                        sets(json.texts("cpu_kinds")),
                        CpuSet.parse(json.text("allowed")),
                        json.object("processor").toTexts())
                .withMemoryNodes(memoryNodes)
                .withDevices(json.objects("devices").stream()
                        .map(TopologyJson::device)
                        .toList());
    }

    private static JsonObject write(Device device) {
        return new JsonObject()
                .put("kind", device.kind())
                .put("name", device.name())
                .put("near", device.near().toString())
                .put("maker", device.maker())
                .put("tiles", device.tiles())
                .put("identifiers", JsonObject.of(device.identifiers()));
    }

    private static Device device(JsonObject json) {
        return Device.of(json.constant("kind", Device.Kind.class), json.text("name"), CpuSet.parse(json.text("near")))
                .withMaker(json.constant("maker", Device.Maker.class))
                .withTiles(json.integer("tiles"))
                .withIdentifiers(json.object("identifiers").toTexts());
    }

    private static List<String> lists(List<CpuSet> sets) {
        return sets.stream().map(CpuSet::toString).toList();
    }

    private static List<CpuSet> sets(List<String> lists) {
        return lists.stream().map(CpuSet::parse).toList();
    }
}
