package io.orrery.wireup.pmix;

import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/**
 * Watches one client's relayed bytes for the calls that it is blocked in. libpmix tells its host of a fence only when
 * all of its clients have come, which is too late to say who is missing. Only explanations rest on this, so a client
 * whose messages look otherwise than those of PMIx 4 and 5 is just not seen to wait.
 */
final class CallTracker {
    /** A message starts with the sender's index, a tag, a length and padding. */
    private static final int HEADER_BYTES = 16;
    /** A request goes on with a count of 1, its command, another count of 1, and for a fence its number of entries. */
    private static final int PEEKED_BYTES = 4;

    private static final byte COUNT_OF_ONE = 2;
    private static final int FENCE = 3;
    private static final Map<Integer, String> OTHER_CALLS =
            Map.of(4, "PMIx_Get", 7, "PMIx_Lookup", 9, "PMIx_Spawn", 10, "PMIx_Connect", 11, "PMIx_Disconnect");

    record Call(String name, boolean overWholeJob) {}

    private final Map<Integer, Call> unanswered = new ConcurrentHashMap<>();
    private final Direction requests = new Direction(this::onRequest);
    private final Direction replies = new Direction(start -> unanswered.remove(start.getInt(Integer.BYTES)));
    // The handshake has no such messages. It is over for each side when the other has gone on.
    private boolean serverHasSpoken;
    private boolean clientHasGoneOn;
    private int fences;

    void fromClient(byte[] bytes) {
        clientHasGoneOn = serverHasSpoken;
        if (clientHasGoneOn) {
            requests.feed(bytes);
        }
    }

    void fromServer(byte[] bytes) {
        serverHasSpoken = true;
        if (clientHasGoneOn) {
            replies.feed(bytes);
        }
    }

    /** Safe from any thread. */
    Collection<Call> unanswered() {
        return unanswered.values();
    }

    private void onRequest(ByteBuffer start) {
        if (start.position() < HEADER_BYTES + PEEKED_BYTES || start.get(HEADER_BYTES) != COUNT_OF_ONE) {
            return;
        }
        int tag = start.getInt(Integer.BYTES);
        int command = start.get(HEADER_BYTES + 1);
        if (command == FENCE) {
            boolean whole = start.get(HEADER_BYTES + 3) == 1;
            unanswered.put(tag, new Call(whole ? "PMIx fence " + ++fences : "a PMIx fence over chosen ranks", whole));
        } else if (OTHER_CALLS.containsKey(command)) {
            unanswered.put(tag, new Call(OTHER_CALLS.get(command), false));
        }
    }

    /** Passes on the first bytes of each message, and skips the rest. */
    private static final class Direction {
        private final Consumer<ByteBuffer> receiver;
        private final ByteBuffer start = ByteBuffer.allocate(HEADER_BYTES + PEEKED_BYTES);
        private long toSkip;

        Direction(Consumer<ByteBuffer> receiver) {
            this.receiver = receiver;
        }

        void feed(byte[] bytes) {
            for (int at = 0; at < bytes.length; ) {
                int skipped = (int) Math.min(toSkip, bytes.length - at);
                toSkip -= skipped;
                at += skipped;
                if (skipped == 0) {
                    take(bytes[at++]);
                }
            }
        }

        private void take(byte next) {
            int body = start.put(next).position() - HEADER_BYTES;
            long length = Integer.toUnsignedLong(start.getInt(2 * Integer.BYTES));
            if (body == Math.min(length, PEEKED_BYTES)) {
                receiver.accept(start);
                toSkip = length - body;
                start.clear();
            }
        }
    }
}
