package io.orrery.link.transport;

import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.api.Inspection;
import io.orrery.api.Output;
import io.orrery.grpcomm.Contribution;
import io.orrery.link.EnvelopeCodec;
import io.orrery.link.collectives.Envelope;
import io.orrery.link.collectives.Signature;
import io.orrery.linux.descriptor.Descriptors;
import io.orrery.linux.loop.EventLoop;
import io.orrery.linux.process.Limits;
import io.orrery.linux.socket.Tcp;
import io.orrery.mca.Settings;
import io.orrery.protocol.Launch;
import io.orrery.protocol.Order;
import io.orrery.protocol.Report;
import io.orrery.protocol.wire.OrderCodec;
import io.orrery.protocol.wire.ReportCodec;
import io.orrery.protocol.wire.Wire;
import io.orrery.topo.CpuSet;
import io.orrery.wireup.JobMap;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LinkTest {
    @Test
    void allChildrenShareOneCopyOfWhatTheyGet() throws Exception {
        var codec = new EnvelopeCodec(later -> {});
        var step = new Envelope.Gather<Wire.Payload>(
                new Signature("pmi", List.of(new Signature.Name(1, 0))),
                2,
                "direct",
                1,
                List.of(new Contribution(3, ByteBuffer.allocate(100_000))));

        Link.Outgoing first = codec.encode(new Envelope<>(0, 1, false, step));
        Link.Outgoing second = codec.encode(new Envelope<>(0, 2, false, step));

        assertThat(second.rest).isSameAs(first.rest);
        Wire.Frame arrived = Wire.Frame.parseFrom(second.start).toBuilder()
                .mergeFrom(second.rest)
                .build();
        assertThat(EnvelopeCodec.decode(arrived.getEnvelope())).isEqualTo(new Envelope<>(0, 2, false, step));
    }

    private static Link.Outgoing frameOf(Report report) {
        return new EnvelopeCodec(later -> {})
                .encode(new Envelope<>(1, 0, false, new Envelope.Payload<>(ReportCodec.encode(report))));
    }

    @Test
    void controlOvertakesOutputAndDrainedDoesNot() throws Exception {
        var received = new LinkedBlockingQueue<Object>();
        var exit = new Report.Exited(1, 2, 3, 0, Inspection.Progress.JOINED, 4);
        var wrote = new Report.Wrote(1, 2, Output.Channel.STDERR, ByteBuffer.allocate(65536));
        class Side implements Link.Owner {
            @Override
            public void onFrame(Link link, Wire.Frame frame) {
                received.addAll(ReportCodec.decodeAll(frame.getEnvelope().getPayload()));
            }

            @Override
            public void onBroken(Link link, String reason) {
                received.add(reason);
            }
        }
        Tcp.Listener listener = Tcp.listen(Tcp.LOOPBACK);
        int dialled = Tcp.connect(Tcp.LOOPBACK, listener.port());
        int accepted = Descriptors.NONE;
        while (accepted == Descriptors.NONE) {
            accepted = Tcp.accept(listener);
        }
        int doorEnd = accepted;
        try (var loop = new EventLoop("test", received::add)) {
            loop.execute(() -> {
                var door = new Link(loop, doorEnd, new Handshake("s", 0, false), Duration.ofMinutes(1), new Side());
                var dialer = new Link(loop, dialled, new Handshake("s", 0, true), Duration.ofMinutes(1), new Side() {
                    @Override
                    public void onAuthenticated(Link link) {
                        Collections.nCopies(500, wrote).forEach(report -> link.send(frameOf(report)));
                        link.send(frameOf(new Report.Drained(1)));
                        link.send(frameOf(exit));
                    }
                });
                assertThat(door).isNotSameAs(dialer);
            });
            var order = new ArrayList<Object>();
            while (order.size() < 502) {
                order.add(received.take());
            }
            assertThat(order.indexOf(exit)).isBetween(0, 250);
            assertThat(order).endsWith(wrote, new Report.Drained(1));
        } finally {
            Descriptors.close(listener.fd());
        }
    }

    private static int launchBytes(int nodes, int perNode, boolean byNode) {
        int[] nodeOfRank = IntStream.range(0, nodes * perNode)
                .map(rank -> byNode ? rank % nodes : rank / perNode)
                .toArray();
        var map = new JobMap(
                IntStream.range(0, nodes).mapToObj(node -> "n" + node).toList(),
                nodeOfRank,
                List.of(nodeOfRank.length),
                0);
        var settings = (Settings) java.lang.reflect.Proxy.newProxyInstance(
                Settings.class.getClassLoader(),
                new Class<?>[] {Settings.class},
                (proxy, method, arguments) -> method.getName().equals("directory") ? Path.of("/") : Map.of());
        var launch = new Launch(
                "j",
                "s",
                new Launch.Seats(
                        map,
                        IntStream.range(0, nodes).boxed().toList(),
                        Collections.nCopies(nodes, Integer.MAX_VALUE),
                        rank -> CpuSet.parse("" + map.localRank(rank) % 4),
                        0),
                -1,
                List.of(),
                settings,
                Limits.INHERITED,
                0,
                false,
                Optional.empty());
        Wire.Order order = OrderCodec.encode(new Order.Prepare(1, () -> launch)).getOrder();

        Launch arrived = ((Order.Prepare)
                        OrderCodec.decode(order, 7, wire -> settings).orElseThrow())
                .launch()
                .get();
        assertThat(arrived.map().ranksOn(7)).isEqualTo(map.ranksOn(7));
        assertThat(IntStream.of(map.ranksOn(7))
                        .allMatch(rank -> arrived.cpusOf(rank).equals(launch.cpusOf(rank))))
                .isTrue();
        return order.getSerializedSize();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theLaunchMessageGrowsWithNodesAndNotWithRanks(boolean byNode) {
        assertThat(launchBytes(100, 800, byNode)).isLessThan(launchBytes(100, 8, byNode) + 10);
        assertThat(launchBytes(1000, 8, byNode)).isLessThan(12 * launchBytes(100, 8, byNode));
    }
}
