package io.orrery.link.transport;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.orrery.support.Frames;
import io.orrery.support.MemoryBudget;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class PiecesTest {
    private static String describe(Message message) {
        return message.kind() + " " + message.job() + " "
                + message.parts().stream().map(HexFormat.of()::formatHex).toList();
    }

    private static Map<Message.Lane, List<String>> byLane(Stream<Message> messages) {
        return messages.collect(Collectors.groupingBy(
                message -> new Message.Lane(message.kind(), message.job()),
                Collectors.mapping(PiecesTest::describe, Collectors.toList())));
    }

    private static Message randomMessage(Random random) {
        var parts = new ArrayList<byte[]>();
        for (int left = 1 + random.nextInt(3); left > 0; left--) {
            parts.add(new byte[random.nextInt(3) * random.nextInt(50)]);
            random.nextBytes(parts.get(parts.size() - 1));
        }
        return new Message(List.of(Message.Kind.values()).get(random.nextInt(3)), random.nextInt(4), parts);
    }

    @Property(seed = "1", tries = 300)
    void eachLaneKeepsItsOrderAndARefusedJobHarmsNoOther(@ForAll long seed) throws IOException {
        var random = new Random(seed);
        var budget = new MemoryBudget(1 << 30, "here");
        var outbox = new Outbox(1 + random.nextInt(60));
        var inbox = new Inbox((job, bytes) ->
                job == 3 ? Optional.empty() : Optional.of(budget.open(job)).filter(account -> account.tryHold(bytes)));
        var sent = new ArrayList<Message>();
        var gone = new AtomicInteger();
        var stream = new ByteArrayOutputStream();
        while (sent.size() < 30 || !outbox.isEmpty()) {
            if (sent.size() < 30 && (outbox.isEmpty() || random.nextBoolean())) {
                sent.add(randomMessage(random));
                outbox.add(sent.get(sent.size() - 1), gone::incrementAndGet);
            } else {
                stream.writeBytes(random.nextInt(9) == 0 ? Frames.allocate(0).array() : outbox.nextPiece());
            }
        }
        var received = new ArrayList<Message>();
        for (ByteBuffer in = ByteBuffer.wrap(stream.toByteArray()).limit(0); in.limit() < in.capacity(); ) {
            in.limit(Math.min(in.capacity(), in.limit() + 1 + random.nextInt(40)));
            for (Message message = inbox.next(in); message != null; message = inbox.next(in)) {
                received.add(message);
            }
        }
        assertThat(byLane(received.stream()))
                .isEqualTo(byLane(
                        sent.stream().filter(message -> message.kind() != Message.Kind.DATA || message.job() != 3)));
        assertThat(gone).hasValue(30);
        assertThat(budget.heldBytes()).isZero();
    }

    @Test
    void aMessageCountsFromItsFirstPieceAndUntilItsLinkCloses() throws IOException {
        var budget = new MemoryBudget(1 << 30, "here");
        var inbox = new Inbox((job, bytes) -> Optional.of(budget.open(job)).filter(account -> account.tryHold(bytes)));
        var outbox = new Outbox(10);
        var gone = new AtomicInteger();
        outbox.add(new Message(Message.Kind.DATA, 1, List.of(new byte[1000])), gone::incrementAndGet);
        assertThat(inbox.next(ByteBuffer.wrap(outbox.nextPiece()))).isNull();
        assertThat(budget.heldBytes()).isEqualTo(1004);
        inbox.clear();
        outbox.clear();
        assertThat(budget.heldBytes()).isZero();
        assertThat(gone).hasValue(1);
    }

    @Property(seed = "1", tries = 500)
    void aDamagedPieceIsReadOrCalledMalformed(@ForAll long seed) {
        var random = new Random(seed);
        var outbox = new Outbox(1000);
        outbox.add(randomMessage(random), () -> {});
        byte[] piece = outbox.nextPiece();
        piece[random.nextInt(Math.min(piece.length, 20))] = (byte) random.nextInt();
        assertThat(catchThrowable(() -> new Inbox((job, bytes) -> Optional.empty()).next(ByteBuffer.wrap(piece))))
                .matches(thrown -> thrown == null || thrown instanceof IOException);
    }
}
