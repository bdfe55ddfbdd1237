package io.orrery.protocol.wire;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import io.orrery.base.Problem;
import io.orrery.base.RawText;
import io.orrery.linux.process.Limits;
import io.orrery.mca.Selector;
import io.orrery.mca.Settings;
import io.orrery.pmi.ProcessMapping;
import io.orrery.protocol.Launch;
import io.orrery.support.Allotment;
import io.orrery.support.MemoryPolicy;
import io.orrery.topo.CpuSet;
import io.orrery.topo.Device;
import io.orrery.topo.Level;
import io.orrery.topo.Topology;
import io.orrery.wireup.JobMap;
import io.orrery.wireup.Universe;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Converts the values that many messages carry. */
public final class WireValues {
    private WireValues() {}

    public static ByteString text(String text) {
        return bytes(RawText.encode(text));
    }

    public static String text(ByteString bytes) {
        return RawText.decode(bytes.toByteArray());
    }

    /** Without a copy: nobody changes an array once it is sent. */
    public static ByteString bytes(byte[] bytes) {
        return UnsafeByteOperations.unsafeWrap(bytes);
    }

    public static ByteString bytes(ByteBuffer whole) {
        return UnsafeByteOperations.unsafeWrap(whole);
    }

    public static ByteBuffer buffer(ByteString bytes) {
        return ByteBuffer.wrap(bytes.toByteArray());
    }

    public static List<Wire.Pair> pairs(Map<String, String> map) {
        return map.entrySet().stream()
                .map(entry -> Wire.Pair.newBuilder()
                        .setName(text(entry.getKey()))
                        .setValue(text(entry.getValue()))
                        .build())
                .toList();
    }

    public static Map<String, String> map(List<Wire.Pair> pairs) {
        var map = new LinkedHashMap<String, String>();
        pairs.forEach(pair -> map.put(text(pair.getName()), text(pair.getValue())));
        return map;
    }

    public static Wire.Settings settings(Settings settings, Map<String, String> environment) {
        return Wire.Settings.newBuilder()
                .addAllAssignments(pairs(settings.assignments()))
                .addAllEnvironment(pairs(environment))
                .setDirectory(text(RawText.of(settings.directory())))
                .build();
    }

    /** This may block. */
    public static Settings settings(
            Wire.Settings wire, Map<String, String> environment, Selector selector, Consumer<String> warnings) {
        return selector.restore(
                map(wire.getAssignmentsList()),
                environment,
                RawText.resolve(Path.of("/"), text(wire.getDirectory())),
                warnings);
    }

    public static Wire.Problem problem(Problem problem) {
        return Wire.Problem.newBuilder()
                .setWhat(text(problem.what()))
                .setCause(text(problem.cause()))
                .setRemedy(text(problem.remedy()))
                .build();
    }

    public static Problem problem(Wire.Problem wire) {
        return new Problem(text(wire.getWhat()), text(wire.getCause()), text(wire.getRemedy()));
    }

    public static Wire.Limits limits(Limits limits) {
        return Wire.Limits.newBuilder()
                .setUmask(limits.umask())
                .putAllSoft(limits.soft())
                .build();
    }

    public static Limits limits(Wire.Limits wire) {
        return new Limits(wire.getUmask(), wire.getSoftMap());
    }

    public static Wire.Job job(Universe.OtherJob job) {
        JobMap map = job.map();
        return Wire.Job.newBuilder()
                .setName(job.name())
                .setSecret(job.secret())
                .addAllNodes(map.nodes())
                .setNodeOfRank(ProcessMapping.encode(
                        IntStream.range(0, map.size()).map(map::nodeOf).toArray()))
                .addAllProgramSizes(map.programSizes())
                .setUniverseSize(map.universeSize())
                .build();
    }

    public static Universe.OtherJob job(Wire.Job wire) {
        int size = wire.getProgramSizesList().stream().mapToInt(count -> count).sum();
        return new Universe.OtherJob(
                wire.getName(),
                wire.getSecret(),
                new JobMap(
                        wire.getNodesList(),
                        ProcessMapping.decode(wire.getNodeOfRank(), size),
                        wire.getProgramSizesList(),
                        wire.getUniverseSize()));
    }

    public static Wire.Command command(Launch.Command command) {
        return Wire.Command.newBuilder()
                .addAllArguments(
                        command.arguments().stream().map(WireValues::text).toList())
                .addAllVariables(pairs(command.variables()))
                .setDirectory(text(command.directory()))
                .build();
    }

    public static Launch.Command command(Wire.Command wire) {
        return new Launch.Command(
                wire.getArgumentsList().stream().map(WireValues::text).toList(),
                map(wire.getVariablesList()),
                text(wire.getDirectory()));
    }

    public static Wire.Topology topology(Topology topology) {
        Wire.Topology.Builder wire = Wire.Topology.newBuilder()
                .addAllProcessor(pairs(new TreeMap<>(topology.processor())))
                .setAllowed(topology.allowed().toString())
                .addAllCpuKinds(lists(topology.cpuKinds()));
        for (Level level : Level.values()) {
            wire.addLevels(Wire.Topology.Level.newBuilder()
                    .setName(level.name())
                    .addAllObjects(lists(topology.objects(level))));
        }
        for (Map.Entry<Integer, CpuSet> node : topology.memoryNodes().entrySet()) {
            wire.addMemoryNodes(Wire.Topology.MemoryNode.newBuilder()
                    .setNumber(node.getKey())
                    .setNear(node.getValue().toString()));
        }
        for (Device.Kind kind : Device.Kind.values()) {
            for (Device device : topology.devices(kind)) {
                wire.addDevices(Wire.Topology.Device.newBuilder()
                        .setKind(kind.name())
                        .setName(text(device.name()))
                        .setNear(device.near().toString())
                        .setMaker(device.maker().name())
                        .setTiles(device.tiles())
                        .addAllIdentifiers(pairs(new TreeMap<>(device.identifiers()))));
            }
        }
        return wire.build();
    }

    public static Topology topology(Wire.Topology wire) {
        var objects = new EnumMap<Level, List<CpuSet>>(Level.class);
        wire.getLevelsList()
                .forEach(level -> objects.put(Level.valueOf(level.getName()), sets(level.getObjectsList())));
        var memoryNodes = new HashMap<Integer, CpuSet>();
        for (Wire.Topology.MemoryNode node : wire.getMemoryNodesList()) {
            memoryNodes.put(node.getNumber(), CpuSet.parse(node.getNear()));
        }
        var devices = new ArrayList<Device>();
        for (Wire.Topology.Device device : wire.getDevicesList()) {
            devices.add(Device.of(
                            Device.Kind.valueOf(device.getKind()),
                            text(device.getName()),
                            CpuSet.parse(device.getNear()))
                    .withMaker(Device.Maker.valueOf(device.getMaker()))
                    .withTiles(device.getTiles())
                    .withIdentifiers(map(device.getIdentifiersList())));
        }
        return new Topology(
                        objects,
                        sets(wire.getCpuKindsList()),
                        CpuSet.parse(wire.getAllowed()),
                        map(wire.getProcessorList()))
                .withMemoryNodes(memoryNodes)
                .withDevices(devices);
    }

    static Wire.Allotment allotment(Allotment allotment) {
        return Wire.Allotment.newBuilder()
                .addAllGpus(allotment.gpus().stream().map(WireValues::text).toList())
                .setMemoryMode(allotment.memory().mode().name())
                .addAllMemoryNodes(allotment.memory().nodes().stream().boxed().toList())
                .addAllVariables(pairs(allotment.variables()))
                .addAllDefaults(pairs(allotment.defaults()))
                .build();
    }

    static Allotment allotment(Wire.Allotment wire) {
        var nodes = new BitSet();
        wire.getMemoryNodesList().forEach(nodes::set);
        return new Allotment(
                wire.getGpusList().stream().map(WireValues::text).toList(),
                new MemoryPolicy(MemoryPolicy.Mode.valueOf(wire.getMemoryMode()), nodes),
                map(wire.getVariablesList()),
                map(wire.getDefaultsList()));
    }

    public static List<String> lists(Collection<CpuSet> sets) {
        return sets.stream().map(CpuSet::toString).toList();
    }

    public static List<CpuSet> sets(List<String> lists) {
        return lists.stream().map(CpuSet::parse).toList();
    }
}
