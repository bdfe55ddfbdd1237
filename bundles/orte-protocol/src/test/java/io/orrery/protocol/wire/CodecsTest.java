package io.orrery.protocol.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.orrery.api.Inspection;
import io.orrery.api.JobComponent;
import io.orrery.api.Output;
import io.orrery.base.Problem;
import io.orrery.base.ProblemException;
import io.orrery.base.RawText;
import io.orrery.linux.process.Limits;
import io.orrery.mca.Settings;
import io.orrery.protocol.Launch;
import io.orrery.protocol.Numbers;
import io.orrery.protocol.Order;
import io.orrery.protocol.Question;
import io.orrery.protocol.RankStacks;
import io.orrery.protocol.Report;
import io.orrery.support.Allotment;
import io.orrery.support.MemoryPolicy;
import io.orrery.topo.CpuSet;
import io.orrery.wireup.JobMap;
import io.orrery.wireup.Wait;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CodecsTest {
    private static final Settings SETTINGS = (Settings) java.lang.reflect.Proxy.newProxyInstance(
            Settings.class.getClassLoader(),
            new Class<?>[] {Settings.class},
            (proxy, method, arguments) -> method.getName().equals("directory") ? Path.of("/") : Map.of());

    private static Wire.Payload overTheWire(Wire.Payload payload) throws IOException {
        return Wire.Payload.parseFrom(payload.toByteArray());
    }

    private static Optional<Order> arrive(Order order, int daemon) throws IOException {
        return OrderCodec.decode(overTheWire(OrderCodec.encode(order)).getOrder(), daemon, wire -> SETTINGS);
    }

    private static Launch launchAt(Order order, int daemon) throws IOException {
        return ((Order.Prepare) arrive(order, daemon).orElseThrow()).launch().get();
    }

    /** The text is any bytes, as a user's may be. */
    @Property(seed = "1", tries = 200)
    void reportsArriveAsTheyWereSent(
            @ForAll int job, @ForAll int number, @ForAll int other, @ForAll boolean flag, @ForAll byte[] bytes)
            throws IOException {
        String text = RawText.decode(bytes);
        var problem = new Problem(text, "cause", text);
        ByteBuffer buffer = ByteBuffer.wrap(bytes);
        var stacks = new RankStacks();
        stacks.add(RankStacks.Stack.of(List.of("main", text)), BitSet.valueOf(bytes));
        stacks.add(RankStacks.Stack.missing(text), 3);
        List<Report> reports = List.of(
                new Report.Prepared(job, List.of(JobComponent.of("wireup", "pmi", "1.0.0")), List.of("wireup:pals")),
                new Report.Started(job, Numbers.of(number, other), Numbers.of(other, job)),
                new Report.Wrote(job, number, flag ? Output.Channel.STDOUT : Output.Channel.STDERR, buffer),
                new Report.InputTaken(job, number),
                new Report.InputClosed(job, number),
                new Report.Waiting(job, flag),
                new Report.StuckInFence(job, number),
                new Report.Exited(job, number, other, job, Inspection.Progress.JOINED, other),
                new Report.Restarting(job, number, other, job),
                new Report.Stalled(job),
                new Report.StacksTaken(job, number, stacks),
                new Report.Signalled(job, 15),
                new Report.Inspected(job, List.of(), List.of(new Wait(text, BitSet.valueOf(bytes), new BitSet()))),
                new Report.Asked(job, number, new Question.Publish(text, buffer, flag)),
                new Report.Asked(job, number, new Question.Lookup(text, Duration.ofMillis(other))),
                new Report.Asked(job, number, new Question.Unpublish(text)),
                new Report.Asked(job, number, new Question.Describe(text)),
                new Report.Asked(job, number, new Question.Allgather("pmix", BitSet.valueOf(bytes), buffer)),
                new Report.Asked(
                        job, number, new Question.Meet(text, Map.of("j", BitSet.valueOf(bytes)), Set.of("j"), buffer)),
                new Report.Asked(job, number, new Question.Print(other, Output.Channel.STDERR, text, "topic")),
                new Report.Asked(job, number, new Question.Signal(text, BitSet.valueOf(bytes), other)),
                new Report.Asked(job, number, new Question.ProcessIds(text)),
                new Report.Asked(job, number, new Question.Send(text, other, "pmix", buffer)),
                new Report.Swapped(flag ? Optional.of(problem) : Optional.empty()),
                new Report.PortsWanted(job, "store", number),
                new Report.PortsClaimed(job, "store", List.of(number, other)),
                new Report.Warned(job, text),
                new Report.Logged(job, text),
                new Report.Drained(job),
                new Report.Aborted(job, number, other, text),
                new Report.Stored(job),
                new Report.Failed(job, number, problem),
                new Report.Finished(job));
        assertThat(reports.stream().<Class<?>>map(Report::getClass))
                .containsOnly(Report.class.getPermittedSubclasses());
        for (Report report : reports) {
            assertThat(ReportCodec.reportsIn(overTheWire(ReportCodec.encode(report))).stream()
                            .map(ReportCodec::decode))
                    .containsExactly(report);
        }
    }

    @Property(seed = "1", tries = 200)
    void ordersArriveAsTheyWereSent(
            @ForAll int job, @ForAll int number, @ForAll int other, @ForAll boolean flag, @ForAll byte[] bytes)
            throws IOException {
        ByteBuffer buffer = ByteBuffer.wrap(bytes);
        List<Order> orders = List.of(
                new Order.Start(job),
                new Order.Warn(job, 10),
                new Order.EndCheckpoint(job),
                new Order.Died(job, "orrery-1", number, other, 9),
                new Order.Release(job),
                new Order.Signal(job, number, other),
                new Order.Inspect(job),
                new Order.TakeStacks(job, number),
                new Order.StartTool(job, List.of("daemon", "a b")),
                new Order.Answered(job, number, Question.Answer.of(new Problem(RawText.decode(bytes), "", ""))),
                new Order.Deliver(job, "pmix", buffer),
                new Order.Swap(Order.Swap.Step.PREPARE_INSTALL, buffer),
                new Order.ClaimPorts(job, "store", List.of(number, other)),
                new Order.UsePorts(
                        job,
                        "store",
                        List.of(number),
                        flag ? Optional.of(new Problem("a", "b", "c")) : Optional.empty()),
                new Order.Terminate(job, flag),
                new Order.Store(job, RawText.decode(bytes), number, buffer),
                new Order.Input(job, buffer),
                new Order.OutputTaken(job, number));
        assertThat(Stream.<Class<?>>concat(orders.stream().map(Order::getClass), Stream.of(Order.Prepare.class)))
                .containsOnly(Order.class.getPermittedSubclasses());
        for (Order order : orders) {
            assertThat(arrive(order, 1)).contains(order);
        }
    }

    private static Launch launch(int nodes, int perNode, boolean byNode, String argument) {
        int[] nodeOfRank = IntStream.range(0, nodes * perNode)
                .map(rank -> byNode ? rank % nodes : rank / perNode)
                .toArray();
        var map = new JobMap(
                IntStream.range(0, nodes).mapToObj(node -> "n" + node).toList(),
                nodeOfRank,
                List.of(nodeOfRank.length),
                0);
        return new Launch(
                "j",
                "s",
                new Launch.Seats(
                        map,
                        IntStream.range(0, nodes).boxed().toList(),
                        Collections.nCopies(nodes, Integer.MAX_VALUE),
                        rank -> CpuSet.parse("" + map.localRank(rank) % 4),
                        rank -> new Allotment(
                                List.of("GPU-" + map.localRank(rank) % 4),
                                new MemoryPolicy(MemoryPolicy.Mode.BOUND, BitSet.valueOf(new long[] {5})),
                                Map.of("A", "1"),
                                Map.of("B", "2")),
                        "",
                        1,
                        List.of(11000, 11001)),
                -1,
                List.of(new Launch.Command(List.of(argument), Map.of(), "/")),
                SETTINGS,
                Limits.INHERITED,
                0,
                false,
                Optional.empty());
    }

    private static int launchBytes(int nodes, int perNode, boolean byNode) throws IOException {
        Launch launch = launch(nodes, perNode, byNode, "app");
        var order = new Order.Prepare(1, () -> launch);
        Launch arrived = launchAt(order, 7);
        assertThat(arrived.programs()).isEqualTo(launch.programs());
        assertThat(arrived.map().ranksOn(7)).isEqualTo(launch.map().ranksOn(7));
        assertThat(IntStream.of(launch.map().ranksOn(7)))
                .allMatch(rank -> arrived.cpusOf(rank).equals(launch.cpusOf(rank)))
                .allMatch(rank -> arrived.allotmentOf(rank).equals(launch.allotmentOf(rank)));
        return OrderCodec.encode(order).getSerializedSize();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theLaunchMessageGrowsWithNodesAndNotWithRanks(boolean byNode) throws IOException {
        assertThat(launchBytes(100, 800, byNode)).isLessThan(launchBytes(100, 8, byNode) + 15);
        assertThat(launchBytes(1000, 8, byNode)).isLessThan(12 * launchBytes(100, 8, byNode));
    }

    @Test
    void aLaunchPastTheLimitThrowsOnTheJobsOwnNodes() throws IOException {
        Launch launch = launch(2, 1, false, "x".repeat(33 << 20));
        var order = new Order.Prepare(1, () -> launch);
        assertThatThrownBy(() -> launchAt(order, 1))
                .isInstanceOfSatisfying(
                        ProblemException.class,
                        thrown -> assertThat(thrown.problem().cause()).contains("32 MiB"));
        assertThat(arrive(order, 2)).isEmpty();
    }

    @Test
    void soDoesALaunchThatCannotBeMade() throws IOException {
        var order = (Order.Prepare) arrive(
                        new Order.Prepare(1, () -> {
                            throw new AssertionError("a bug");
                        }),
                        1)
                .orElseThrow();
        assertThatThrownBy(order.launch()::get)
                .isInstanceOfSatisfying(
                        ProblemException.class,
                        thrown -> assertThat(thrown.problem().cause()).contains("a bug"));
    }
}
