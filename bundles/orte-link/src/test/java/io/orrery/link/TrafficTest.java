package io.orrery.link;

import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.api.Inspection;
import io.orrery.api.Output;
import io.orrery.grpcomm.Contribution;
import io.orrery.link.collectives.Envelope;
import io.orrery.link.collectives.Signature;
import io.orrery.link.transport.Message;
import io.orrery.protocol.Order;
import io.orrery.protocol.Report;
import io.orrery.protocol.wire.OrderCodec;
import io.orrery.protocol.wire.ReportCodec;
import io.orrery.protocol.wire.Wire;
import io.orrery.support.MemoryBudget;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Queue;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TrafficTest {
    private static final int MEBIBYTE = 1 << 20;

    /** One job may hold 8 MiB. */
    private final MemoryBudget budget = new MemoryBudget(12 * MEBIBYTE, "n1");

    private final Queue<Runnable> loop = new ArrayDeque<>();
    private final List<Report> reports = new ArrayList<>();
    private final List<Envelope<Wire.Payload>> received = new ArrayList<>();
    private final List<Message> sent = new ArrayList<>();
    private final List<Runnable> onGone = new ArrayList<>();
    private final Traffic traffic =
            new Traffic(loop::add, new HeldArrays(budget), new JobFailures(loop::add, reports::add), received::add);

    private void send(int to, Envelope.Body<Wire.Payload> body) {
        traffic.send(new Envelope<>(0, to, false, body), (message, gone) -> {
            sent.add(message);
            onGone.add(gone);
        });
    }

    private void finishTurn() {
        while (!loop.isEmpty()) {
            loop.remove().run();
        }
    }

    private static Envelope.Body<Wire.Payload> direct(int job, int bytes) {
        return new Envelope.Direct<>(job, 0, "pmi", ByteBuffer.allocate(bytes));
    }

    private void assertOnlyFailure(int job, String... words) {
        finishTurn();
        assertThat(reports)
                .singleElement()
                .isInstanceOf(Report.Failed.class)
                .returns(job, Report::job)
                .asString()
                .contains(words);
    }

    @Test
    void allChildrenShareOneCopyOfAFenceWhichCountsOnce() {
        byte[] data = new byte[6 * MEBIBYTE];
        var step = new Envelope.Gather<Wire.Payload>(
                new Signature(1, "pmi", BitSet.valueOf(new long[] {5})),
                2,
                "direct",
                1,
                4,
                List.of(new Contribution(3, ByteBuffer.wrap(data))));
        IntStream.rangeClosed(1, 64).forEach(child -> send(child, step));
        finishTurn();

        assertThat(sent)
                .hasSize(64)
                .allMatch(message -> message.parts().get(2) == data
                        && message.parts().get(1) == sent.get(0).parts().get(1));
        assertThat(budget.heldBytes()).isBetween(6L * MEBIBYTE, 7L * MEBIBYTE);
        onGone.forEach(Runnable::run);
        assertThat(budget.heldBytes()).isZero();
        traffic.receive(sent.get(1));
        assertThat(received).containsExactly(new Envelope<>(0, 2, false, step));
    }

    @Test
    void aJobThatQueuesTooMuchFailsAloneAndSendsNoMoreData() {
        send(1, direct(1, 5 * MEBIBYTE));
        send(1, direct(1, 5 * MEBIBYTE));
        send(1, direct(1, 1));
        send(1, direct(2, MEBIBYTE));
        send(1, new Envelope.Payload<>(OrderCodec.encode(new Order.Terminate(1, true))));

        assertOnlyFailure(1, "n1", "8 MiB");
        assertThat(sent)
                .extracting(message -> message.kind() + " " + message.job())
                .containsExactly("DATA 1", "DATA 2", "CONTROL 1");
        onGone.forEach(Runnable::run);
        assertThat(budget.heldBytes()).isZero();
    }

    @Test
    void aMessageThatDoesNotFitIsRefusedBeforeItArrives() {
        assertThat(traffic.admit(1, 9 * MEBIBYTE)).isEmpty();
        assertThat(traffic.admit(1, 1)).isEmpty();
        assertThat(traffic.admit(2, 7 * MEBIBYTE)).isPresent();
        assertOnlyFailure(1, "8 MiB");
    }

    @Test
    void aReportPastTheLimitFailsItsJob() {
        send(1, new Envelope.Payload<>(ReportCodec.encode(new Report.Aborted(4, 0, 1, "x".repeat(33 * MEBIBYTE)))));
        assertThat(sent).isEmpty();
        assertOnlyFailure(4, "32 MiB");
    }

    @Test
    void aMessageThatCannotBeDecodedFailsItsJob() {
        traffic.receive(new Message(Message.Kind.CONTROL, 5, List.of(new byte[0], new byte[] {-1})));
        assertOnlyFailure(5, "internal error");
    }

    @Test
    void drainedTakesTheLaneOfTheOutputAndAnExitDoesNot() {
        for (Report report : List.of(
                new Report.Wrote(1, 2, Output.Channel.STDERR, ByteBuffer.allocate(1)),
                new Report.Drained(1),
                new Report.Exited(1, 2, 3, 0, Inspection.Progress.JOINED, 4))) {
            send(1, new Envelope.Payload<>(ReportCodec.encode(report)));
        }
        assertThat(sent)
                .extracting(Message::kind)
                .containsExactly(Message.Kind.STREAMS, Message.Kind.STREAMS, Message.Kind.CONTROL);
    }
}
