package io.orrery.link;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import io.orrery.base.Problem;
import io.orrery.base.RawText;
import io.orrery.mca.Selector;
import io.orrery.mca.Settings;
import io.orrery.topo.CpuSet;
import io.orrery.topo.Level;
import io.orrery.topo.Topology;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Collection;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Converts the values that many messages carry. */
final class WireValues {
    private WireValues() {}

    static ByteString text(String text) {
        return bytes(RawText.encode(text));
    }

    static String text(ByteString bytes) {
        return RawText.decode(bytes.toByteArray());
    }

    /** Without a copy: nobody changes an array once it is sent. */
    static ByteString bytes(byte[] bytes) {
        return UnsafeByteOperations.unsafeWrap(bytes);
    }

    static ByteString bytes(ByteBuffer whole) {
        return UnsafeByteOperations.unsafeWrap(whole);
    }

    static ByteBuffer buffer(ByteString bytes) {
        return ByteBuffer.wrap(bytes.toByteArray());
    }

    static List<Wire.Pair> pairs(Map<String, String> map) {
        return map.entrySet().stream()
                .map(entry -> Wire.Pair.newBuilder()
                        .setName(text(entry.getKey()))
                        .setValue(text(entry.getValue()))
                        .build())
                .toList();
    }

    static Map<String, String> map(List<Wire.Pair> pairs) {
        var map = new LinkedHashMap<String, String>();
        pairs.forEach(pair -> map.put(text(pair.getName()), text(pair.getValue())));
        return map;
    }

    static Wire.Settings settings(Settings settings, Map<String, String> environment) {
        return Wire.Settings.newBuilder()
                .addAllAssignments(pairs(settings.assignments()))
                .addAllEnvironment(pairs(environment))
                .setDirectory(text(RawText.of(settings.directory())))
                .build();
    }

    /** This may block. */
    static Settings settings(
            Wire.Settings wire, Map<String, String> environment, Selector selector, Consumer<String> warnings) {
        return selector.restore(
                map(wire.getAssignmentsList()),
                environment,
                RawText.resolve(Path.of("/"), text(wire.getDirectory())),
                warnings);
    }

    static Wire.Problem problem(Problem problem) {
        return Wire.Problem.newBuilder()
                .setWhat(text(problem.what()))
                .setCause(text(problem.cause()))
                .setRemedy(text(problem.remedy()))
                .build();
    }

    static Problem problem(Wire.Problem wire) {
        return new Problem(text(wire.getWhat()), text(wire.getCause()), text(wire.getRemedy()));
    }

    static Wire.Topology topology(Topology topology) {
        Wire.Topology.Builder wire = Wire.Topology.newBuilder()
                .setAllowed(topology.allowed().toString())
                .addAllCpuKinds(lists(topology.cpuKinds()));
        for (Level level : Level.values()) {
            wire.addLevels(Wire.Topology.Level.newBuilder()
                    .setName(level.name())
                    .addAllObjects(lists(topology.objects(level))));
        }
        return wire.build();
    }

    static Topology topology(Wire.Topology wire) {
        var objects = new EnumMap<Level, List<CpuSet>>(Level.class);
        wire.getLevelsList()
                .forEach(level -> objects.put(Level.valueOf(level.getName()), sets(level.getObjectsList())));
        return new Topology(objects, sets(wire.getCpuKindsList()), CpuSet.parse(wire.getAllowed()));
    }

    static List<String> lists(Collection<CpuSet> sets) {
        return sets.stream().map(CpuSet::toString).toList();
    }

    static List<CpuSet> sets(List<String> lists) {
        return lists.stream().map(CpuSet::parse).toList();
    }
}
