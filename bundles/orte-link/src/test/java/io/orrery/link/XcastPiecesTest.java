package io.orrery.link;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.orrery.base.ProblemException;
import io.orrery.link.collectives.Envelope;
import io.orrery.link.transport.Message;
import io.orrery.protocol.Order;
import io.orrery.protocol.wire.OrderCodec;
import io.orrery.protocol.wire.Wire;
import io.orrery.support.MemoryBudget;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class XcastPiecesTest {
    private static Wire.Payload jar(int bytes, Random random) {
        byte[] jar = new byte[bytes];
        random.nextBytes(jar);
        return OrderCodec.encode(new Order.Swap(Order.Swap.Step.PREPARE_INSTALL, ByteBuffer.wrap(jar)));
    }

    private static List<Wire.Payload> cut(Wire.Payload payload) {
        var pieces = new ArrayList<Wire.Payload>();
        XcastPieces.cut(payload, pieces::add);
        return pieces;
    }

    /** The sizes lie around whole numbers of pieces. Each message takes the way of a real one, through a link's lanes. */
    @Property(seed = "1", tries = 40)
    void jarsArriveWholeAndKeepTheirPlaceAmongOtherOrders(@ForAll long seed) {
        var random = new Random(seed);
        List<Wire.Payload> orders = IntStream.range(0, 8)
                .mapToObj(job -> random.nextBoolean()
                        ? OrderCodec.encode(new Order.Start(job))
                        : jar(Math.max(0, random.nextInt(4) * XcastPieces.PIECE_BYTES - random.nextInt(40)), random))
                .toList();
        var pieces = new XcastPieces();
        var obeyed = new ArrayList<Wire.Payload>();
        var traffic = new Traffic(
                task -> {},
                new HeldArrays(new MemoryBudget(1 << 20, "n1")),
                new JobFailures(Runnable::run, report -> {}),
                envelope -> {
                    Wire.Payload payload = ((Envelope.Payload<Wire.Payload>) envelope.body()).payload();
                    (payload.hasPiece() ? pieces.add(payload.getPiece()) : Optional.of(payload)).ifPresent(obeyed::add);
                });

        for (Wire.Payload order : orders) {
            XcastPieces.cut(
                    order,
                    piece ->
                            traffic.send(new Envelope<>(0, 1, true, new Envelope.Payload<>(piece)), (message, gone) -> {
                                assertThat(message.kind()).isEqualTo(Message.Kind.CONTROL);
                                assertThat(message.parts().get(1).length).isLessThan(XcastPieces.PIECE_BYTES + 100);
                                traffic.receive(message);
                            }));
        }

        assertThat(obeyed.equals(orders)).isTrue();
    }

    @Test
    void aPieceOfAPreloadedFileStaysInItsJobsLane() {
        Wire.Payload store = OrderCodec.encode(new Order.Store(1, "file", -1, ByteBuffer.allocate(1 << 20)));

        assertThat(cut(store)).singleElement().isSameAs(store);
    }

    @Test
    void cuttingDoesNotLiftAJobsLimit() {
        Wire.Payload huge = OrderCodec.encode(new Order.StartTool(1, List.of("x".repeat(33 << 20))));

        assertThatThrownBy(() -> cut(huge)).isInstanceOf(ProblemException.class).hasMessageContaining("32 MiB");
    }
}
