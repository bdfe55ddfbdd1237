package io.orrery.protocol.wire;

import io.orrery.base.ProblemException;
import io.orrery.base.RawText;
import io.orrery.headline.Headline;
import io.orrery.mca.Settings;
import io.orrery.pmi.ProcessMapping;
import io.orrery.protocol.Launch;
import io.orrery.protocol.Order;
import io.orrery.support.Allotment;
import io.orrery.support.Problems;
import io.orrery.topo.CpuSet;
import io.orrery.wireup.JobMap;
import io.orrery.wireup.Universe;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Converts the head's orders. */
public final class OrderCodec {
    /** The most that an order or a report may have, unless it carries a jar or a wire-up component's data. */
    public static final int MAX_CONTROL_MEBIBYTES = 32;

    private OrderCodec() {}

    public static Wire.Payload encode(Order order) {
        Wire.Order.Builder wire = Wire.Order.newBuilder().setJob(order.job());
        if (order instanceof Order.Prepare prepare) {
            return encode(prepare);
        } else if (order instanceof Order.Signal signal) {
            wire.setNumber(signal.rank()).setSignal(signal.signal());
        } else if (order instanceof Order.Inspect) {
            wire.setInspect(true);
        } else if (order instanceof Order.TakeStacks take) {
            wire.setTakeStacks(take.round());
        } else if (order instanceof Order.StartTool tool) {
            wire.setStartTool(WireValues.text(String.join("\0", tool.command()) + "\0"));
        } else if (order instanceof Order.Answered answered) {
            wire.setNumber(answered.token()).setAnswered(QuestionCodec.encode(answered.answer()));
        } else if (order instanceof Order.ClaimPorts claim) {
            wire.setClaimPorts(
                    Wire.Ports.newBuilder().setPurpose(claim.purpose()).addAllPorts(claim.ports()));
        } else if (order instanceof Order.UsePorts use) {
            Wire.Ports.Builder ports =
                    Wire.Ports.newBuilder().setPurpose(use.purpose()).addAllPorts(use.ports());
            use.failure().ifPresent(problem -> ports.setFailure(WireValues.problem(problem)));
            wire.setUsePorts(ports);
        } else if (order instanceof Order.Deliver delivery) {
            wire.setWord(delivery.channel()).setDeliver(WireValues.bytes(delivery.message()));
        } else if (order instanceof Order.Swap swap) {
            wire.setWord(swap.step().name()).setSwap(WireValues.bytes(swap.subject()));
        } else if (order instanceof Order.Warn warning) {
            wire.setWarn(warning.signal());
        } else if (order instanceof Order.Died died) {
            wire.setWord(died.name())
                    .setNumber(died.rank())
                    .setDied(Wire.Order.Died.newBuilder().setCode(died.code()).setSignal(died.signal()));
        } else if (order instanceof Order.EndCheckpoint) {
            wire.setEndCheckpoint(true);
        } else if (order instanceof Order.Terminate terminate) {
            wire.setTerminate(terminate.atOnce());
        } else if (order instanceof Order.Store store) {
            wire.setStore(Wire.Order.Store.newBuilder()
                    .setName(WireValues.text(store.name()))
                    .setMode(store.mode())
                    .setPiece(WireValues.bytes(store.bytes())));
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

    /** A launch that cannot be sent becomes one that throws on its nodes, so the job ends there by the usual steps. */
    private static Wire.Payload encode(Order.Prepare prepare) {
        Wire.Order.Builder wire = Wire.Order.newBuilder().setJob(prepare.job());
        Wire.Order.Unlaunchable.Builder failure = Wire.Order.Unlaunchable.newBuilder();
        try {
            Launch launch = prepare.launch().get();
            failure.addAllDaemons(launch.daemons());
            Wire.Payload payload = Wire.Payload.newBuilder()
                    .setOrder(wire.setPrepare(encode(launch)))
                    .build();
            if (payload.getSerializedSize() > MAX_CONTROL_MEBIBYTES << 20) {
                throw new ProblemException(
                        Headline.TOO_LARGE_TO_SEND.with("the job's launch", "to its nodes"),
                        "it has " + payload.getSerializedSize() + " bytes, and the limit is " + MAX_CONTROL_MEBIBYTES
                                + " MiB",
                        "pass large values in files, and not in arguments or the environment");
            }
            return payload;
        } catch (Throwable thrown) {
            failure.setProblem(WireValues.problem(Problems.of(thrown)));
            return Wire.Payload.newBuilder()
                    .setOrder(wire.setUnlaunchable(failure))
                    .build();
        }
    }

    private static Optional<Order> prepareToFail(int job, Wire.Order.Unlaunchable wire, int daemon) {
        if (wire.getDaemonsCount() > 0 && !wire.getDaemonsList().contains(daemon)) {
            return Optional.empty();
        }
        return Optional.of(new Order.Prepare(job, () -> {
            throw new ProblemException(WireValues.problem(wire.getProblem()));
        }));
    }

    /** Returns nothing for the launch of a job that has no rank on this daemon's node. */
    public static Optional<Order> decode(Wire.Order wire, int daemon, Function<Wire.Settings, Settings> settings) {
        int job = wire.getJob();
        return switch (wire.getKindCase()) {
            case PREPARE -> prepare(job, wire.getPrepare(), daemon, settings);
            case UNLAUNCHABLE -> prepareToFail(job, wire.getUnlaunchable(), daemon);
            case START -> Optional.of(new Order.Start(job));
            case SIGNAL -> Optional.of(new Order.Signal(job, wire.getNumber(), wire.getSignal()));
            case INSPECT -> Optional.of(new Order.Inspect(job));
            case START_TOOL ->
                Optional.of(new Order.StartTool(
                        job, RawText.splitAtNul(wire.getStartTool().toByteArray())));
            case TAKE_STACKS -> Optional.of(new Order.TakeStacks(job, wire.getTakeStacks()));
            case ANSWERED ->
                Optional.of(new Order.Answered(job, wire.getNumber(), QuestionCodec.decode(wire.getAnswered())));
            case CLAIM_PORTS ->
                Optional.of(new Order.ClaimPorts(
                        job,
                        wire.getClaimPorts().getPurpose(),
                        wire.getClaimPorts().getPortsList()));
            case USE_PORTS -> Optional.of(usePorts(job, wire.getUsePorts()));
            case DELIVER -> Optional.of(new Order.Deliver(job, wire.getWord(), WireValues.buffer(wire.getDeliver())));
            case SWAP ->
                Optional.of(new Order.Swap(Order.Swap.Step.valueOf(wire.getWord()), WireValues.buffer(wire.getSwap())));
            case WARN -> Optional.of(new Order.Warn(job, wire.getWarn()));
            case DIED ->
                Optional.of(new Order.Died(
                        job,
                        wire.getWord(),
                        wire.getNumber(),
                        wire.getDied().getCode(),
                        wire.getDied().getSignal()));
            case END_CHECKPOINT -> Optional.of(new Order.EndCheckpoint(job));
            case TERMINATE -> Optional.of(new Order.Terminate(job, wire.getTerminate()));
            case STORE ->
                Optional.of(new Order.Store(
                        job,
                        WireValues.text(wire.getStore().getName()),
                        wire.getStore().getMode(),
                        WireValues.buffer(wire.getStore().getPiece())));
            case INPUT -> Optional.of(new Order.Input(job, WireValues.buffer(wire.getInput())));
            case OUTPUT_TAKEN -> Optional.of(new Order.OutputTaken(job, wire.getOutputTaken()));
            case RELEASE -> Optional.of(new Order.Release(job));
            case KIND_NOT_SET -> throw new IllegalArgumentException("an order of no kind");
        };
    }

    private static Order usePorts(int job, Wire.Ports wire) {
        return new Order.UsePorts(
                job,
                wire.getPurpose(),
                wire.getPortsList(),
                wire.hasFailure() ? Optional.of(WireValues.problem(wire.getFailure())) : Optional.empty());
    }

    private static Wire.Launch encode(Launch launch) {
        JobMap map = launch.map();
        Wire.Launch.Builder wire = Wire.Launch.newBuilder()
                .setJob(WireValues.job(new Universe.OtherJob(launch.name(), launch.secret(), map)))
                .setLimits(WireValues.limits(launch.limits()))
                .setHeadName(launch.seats().headName())
                .setCpusPerRank(launch.seats().cpusPerRank())
                .addAllReservedPorts(launch.seats().reservedPorts())
                .setSettings(
                        WireValues.settings(launch.settings(), launch.settings().environment()))
                .setInputRank(launch.inputRank())
                .setTerminal(launch.terminal());
        launch.parent()
                .ifPresent(parent -> wire.setParent(parent.name()).addAllHandover(WireValues.pairs(parent.handover())));
        // Like nodes share one pattern of bindings.
        var cpuSets = new LinkedHashMap<CpuSet, Integer>();
        var allotments = new LinkedHashMap<Allotment, Integer>();
        var patterns = new LinkedHashMap<String, Integer>();
        int[] before = {};
        int bindings = 0;
        int allotted = 0;
        for (int node = 0; node < map.nodes().size(); node++) {
            int[] ranks = map.ranksOn(node);
            if (!getTheSame(launch, ranks, before)) {
                bindings = indexIn(patterns, patternOf(ranks, launch::cpusOf, cpuSets));
                allotted = indexIn(
                        patterns,
                        Objects.equals(launch.allotmentOf(ranks[0]), Allotment.NONE)
                                ? ""
                                : patternOf(ranks, launch::allotmentOf, allotments));
                before = ranks;
            }
            wire.addNodes(Wire.Launch.Node.newBuilder()
                    .setAllotments(allotted)
                    .setAtOnce(launch.seats().atOnce().get(node) % Integer.MAX_VALUE)
                    .setDaemon(launch.daemons().get(node))
                    .setBindings(bindings));
        }
        allotments.keySet().forEach(allotment -> wire.addAllotments(WireValues.allotment(allotment)));
        launch.programs().forEach(command -> wire.addPrograms(WireValues.command(command)));
        return wire.addAllCpuSets(WireValues.lists(cpuSets.keySet()))
                .addAllBindingPatterns(patterns.keySet())
                .build();
    }

    /** A placement gives like nodes the very same objects, so this finds most of them without hashing anything. */
    @SuppressWarnings("ReferenceEquality")
    private static boolean getTheSame(Launch launch, int[] ranks, int[] others) {
        boolean same = ranks.length == others.length;
        for (int i = 0; same && i < ranks.length; i++) {
            same = launch.cpusOf(ranks[i]) == launch.cpusOf(others[i])
                    && launch.allotmentOf(ranks[i]) == launch.allotmentOf(others[i]);
        }
        return same;
    }

    private static <T> String patternOf(int[] ranks, IntFunction<T> valueOfRank, Map<T, Integer> table) {
        int[] indexes = new int[ranks.length];
        Arrays.setAll(indexes, i -> indexIn(table, valueOfRank.apply(ranks[i])));
        return ProcessMapping.encode(indexes);
    }

    private static <T> int indexIn(Map<T, Integer> table, T value) {
        return table.computeIfAbsent(value, added -> table.size());
    }

    private static Optional<Order> prepare(
            int job, Wire.Launch wire, int daemon, Function<Wire.Settings, Settings> settings) {
        List<Integer> daemons =
                wire.getNodesList().stream().map(Wire.Launch.Node::getDaemon).toList();
        int node = daemons.indexOf(daemon);
        return node < 0
                ? Optional.empty()
                : Optional.of(new Order.Prepare(job, () -> decode(wire, daemons, node, settings)));
    }

    private static Launch decode(
            Wire.Launch wire, List<Integer> daemons, int node, Function<Wire.Settings, Settings> settings) {
        Universe.OtherJob job = WireValues.job(wire.getJob());
        JobMap map = job.map();
        List<CpuSet> cpuSets = WireValues.sets(wire.getCpuSetsList());
        int[] bindings = ProcessMapping.decode(
                wire.getBindingPatterns(wire.getNodes(node).getBindings()), map.localSize(node));
        String allotted = wire.getBindingPatterns(wire.getNodes(node).getAllotments());
        List<Allotment> allotments = allotted.isEmpty()
                ? Collections.nCopies(bindings.length, Allotment.NONE)
                : IntStream.of(ProcessMapping.decode(allotted, bindings.length))
                        .mapToObj(wire::getAllotments)
                        .map(WireValues::allotment)
                        .toList();
        List<Integer> atOnce = wire.getNodesList().stream()
                .map(each -> each.getAtOnce() == 0 ? Integer.MAX_VALUE : each.getAtOnce())
                .toList();
        return new Launch(
                job.name(),
                job.secret(),
                new Launch.Seats(
                        map,
                        daemons,
                        atOnce,
                        rank -> cpuSets.get(bindings[map.localRank(rank)]),
                        rank -> allotments.get(map.localRank(rank)),
                        wire.getHeadName(),
                        wire.getCpusPerRank(),
                        wire.getReservedPortsList()),
                node,
                wire.getProgramsList().stream().map(WireValues::command).toList(),
                settings.apply(wire.getSettings()),
                WireValues.limits(wire.getLimits()),
                wire.getInputRank(),
                wire.getTerminal(),
                wire.getParent().isEmpty()
                        ? Optional.empty()
                        : Optional.of(new Universe.Parent(wire.getParent(), WireValues.map(wire.getHandoverList()))));
    }
}
