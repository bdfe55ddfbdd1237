package io.orrery.link;

import io.orrery.daemon.Launch;
import io.orrery.daemon.Order;
import io.orrery.mca.Settings;
import io.orrery.pmi.ProcessMapping;
import io.orrery.topo.CpuSet;
import io.orrery.wireup.JobMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Converts the head's orders. */
final class OrderCodec {
    private OrderCodec() {}

    static Wire.Payload encode(Order order) {
        Wire.Order.Builder wire = Wire.Order.newBuilder().setJob(order.job());
        if (order instanceof Order.Prepare prepare) {
            wire.setPrepare(encode(prepare.launch()));
        } else if (order instanceof Order.Signal signal) {
            wire.setSignal(signal.signal());
        } else if (order instanceof Order.Terminate terminate) {
            wire.setTerminate(terminate.atOnce());
        } else if (order instanceof Order.Input input) {
            wire.setInput(WireValues.bytes(input.bytes()));
        } else if (order instanceof Order.OutputTaken taken) {
            wire.setOutputTaken(taken.count());
        } else if (order instanceof Order.Release) {
            wire.setRelease(true);
        } else {
            wire.setStart(true);
        }
        return Wire.Payload.newBuilder().setOrder(wire).build();
    }

    /** Returns nothing for the launch of a job that has no rank on this daemon's node. */
    static Optional<Order> decode(Wire.Order wire, int daemon, Function<Wire.Settings, Settings> settings) {
        int job = wire.getJob();
        return switch (wire.getKindCase()) {
            case PREPARE -> decode(wire.getPrepare(), daemon, settings).map(launch -> new Order.Prepare(job, launch));
            case START -> Optional.of(new Order.Start(job));
            case SIGNAL -> Optional.of(new Order.Signal(job, wire.getSignal()));
            case TERMINATE -> Optional.of(new Order.Terminate(job, wire.getTerminate()));
            case INPUT -> Optional.of(new Order.Input(job, WireValues.buffer(wire.getInput())));
            case OUTPUT_TAKEN -> Optional.of(new Order.OutputTaken(job, wire.getOutputTaken()));
            case RELEASE -> Optional.of(new Order.Release(job));
            case KIND_NOT_SET -> throw new IllegalArgumentException("an order of no kind");
        };
    }

    private static Wire.Launch encode(Launch launch) {
        JobMap map = launch.map();
        Wire.Launch.Builder wire = Wire.Launch.newBuilder()
                .setName(launch.name())
                .setSecret(launch.secret())
                .setNodeOfRank(ProcessMapping.encode(
                        IntStream.range(0, map.size()).map(map::nodeOf).toArray()))
                .addAllProgramSizes(map.programSizes())
                .setUniverseSize(map.universeSize())
                .setSettings(
                        WireValues.settings(launch.settings(), launch.settings().environment()))
                .setInputRank(launch.inputRank())
                .setTerminal(launch.terminal());
        // Like nodes share one pattern of bindings.
        var cpuSets = new LinkedHashMap<CpuSet, Integer>();
        var patterns = new LinkedHashMap<String, Integer>();
        for (int node = 0; node < map.nodes().size(); node++) {
            String pattern = ProcessMapping.encode(IntStream.of(map.ranksOn(node))
                    .map(rank -> indexIn(cpuSets, launch.cpusOf(rank)))
                    .toArray());
            wire.addNodes(Wire.Launch.Node.newBuilder()
                    .setName(map.nodes().get(node))
                    .setDaemon(launch.daemons().get(node))
                    .setBindings(indexIn(patterns, pattern)));
        }
        for (Launch.Command command : launch.programs()) {
            wire.addPrograms(Wire.Launch.Command.newBuilder()
                    .addAllArguments(
                            command.arguments().stream().map(WireValues::text).toList())
                    .addAllVariables(WireValues.pairs(command.variables()))
                    .setDirectory(WireValues.text(command.directory())));
        }
        return wire.addAllCpuSets(WireValues.lists(cpuSets.keySet()))
                .addAllBindingPatterns(patterns.keySet())
                .build();
    }

    private static <T> int indexIn(Map<T, Integer> table, T value) {
        return table.computeIfAbsent(value, added -> table.size());
    }

    private static Optional<Launch> decode(Wire.Launch wire, int daemon, Function<Wire.Settings, Settings> settings) {
        List<Integer> daemons =
                wire.getNodesList().stream().map(Wire.Launch.Node::getDaemon).toList();
        int node = daemons.indexOf(daemon);
        if (node < 0) {
            return Optional.empty();
        }
        int size = wire.getProgramSizesList().stream().mapToInt(count -> count).sum();
        var map = new JobMap(
                wire.getNodesList().stream().map(Wire.Launch.Node::getName).toList(),
                ProcessMapping.decode(wire.getNodeOfRank(), size),
                wire.getProgramSizesList(),
                wire.getUniverseSize());
        List<CpuSet> cpuSets = WireValues.sets(wire.getCpuSetsList());
        int[] bindings = ProcessMapping.decode(
                wire.getBindingPatterns(wire.getNodes(node).getBindings()), map.localSize(node));
        List<Launch.Command> programs = wire.getProgramsList().stream()
                .map(command -> new Launch.Command(
                        command.getArgumentsList().stream()
                                .map(WireValues::text)
                                .toList(),
                        WireValues.map(command.getVariablesList()),
                        WireValues.text(command.getDirectory())))
                .toList();
        return Optional.of(new Launch(
                wire.getName(),
                wire.getSecret(),
                map,
                daemons,
                node,
                rank -> cpuSets.get(bindings[map.localRank(rank)]),
                programs,
                settings.apply(wire.getSettings()),
                wire.getInputRank(),
                wire.getTerminal()));
    }
}
