package io.orrery.wireup.pmix;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Random;
import java.util.function.Consumer;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class CallTrackerTest {
    private static final int FENCE = 3;
    private static final int GET = 4;

    private static byte[] message(int tag, int command, int padding) {
        return ByteBuffer.allocate(20 + padding)
                .putInt(0)
                .putInt(tag)
                .putInt(4 + padding)
                .putInt(0)
                .put(new byte[] {2, (byte) command, 2, 1})
                .array();
    }

    private static void inPieces(byte[] bytes, Random random, Consumer<byte[]> receiver) {
        for (int at = 0, end; at < bytes.length; at = end) {
            end = Math.min(bytes.length, at + 1 + random.nextInt(40));
            receiver.accept(Arrays.copyOfRange(bytes, at, end));
        }
    }

    @Property(seed = "1", tries = 200)
    void exactlyTheUnansweredCallsAreSeenHoweverTheBytesArrive(@ForAll long seed) {
        var random = new Random(seed);
        var tracker = new CallTracker();
        tracker.fromClient(new byte[random.nextInt(90)]);
        tracker.fromServer(new byte[4]);
        var requests = new ByteArrayOutputStream();
        var replies = new ByteArrayOutputStream();
        var open = new ArrayList<String>();
        for (int tag = 100, fences = 0; tag < 110; tag++) {
            boolean fence = random.nextBoolean();
            String name = fence ? "PMIx fence " + ++fences : "PMIx_Get";
            requests.writeBytes(message(tag, fence ? FENCE : GET, random.nextInt(60)));
            if (random.nextBoolean()) {
                replies.writeBytes(message(tag, 0, random.nextInt(60)));
            } else {
                open.add(name);
            }
        }

        inPieces(requests.toByteArray(), random, tracker::fromClient);
        inPieces(replies.toByteArray(), random, tracker::fromServer);

        assertThat(tracker.unanswered()).map(CallTracker.Call::name).containsExactlyInAnyOrderElementsOf(open);
    }
}
