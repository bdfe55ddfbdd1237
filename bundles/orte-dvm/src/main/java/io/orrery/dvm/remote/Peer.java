package io.orrery.dvm.remote;

import static java.util.Objects.requireNonNull;

import io.orrery.base.ProblemException;
import io.orrery.headline.Headline;
import io.orrery.linux.loop.Conduit;
import io.orrery.linux.loop.EventLoop;
import io.orrery.support.Frames;
import io.orrery.support.Reasons;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The other side of a connection, which can be called and can call. Each message is one of {@link Frames}: its kind, the number that pairs a call with its
 * answer, an address, and the body. Safe from any thread, and never blocks. Its futures complete on the loop.
 */
public final class Peer implements Conduit.Listener {
    /** The limit on a program's message. The largest is a job with its array's items. */
    private static final int MAX_CALL_MEBIBYTES = 64;

    /** The limit on a DVM's message. The largest is the result of a job with millions of ranks. */
    private static final int MAX_ANSWER_MEBIBYTES = 256;

    private static final int HEADER_BYTES = 1 + Long.BYTES + Integer.BYTES;
    private static final byte CALL = 'c';
    private static final byte NOTICE = 'n';
    private static final byte ANSWER = 'a';
    private static final byte FAILURE = 'f';

    /**
     * The limits of one side.
     *
     * @param backlogBytes a peer is disconnected if more than this is unsent, and it has read nothing for {@code patience}
     */
    public record Bounds(int incomingMebibytes, int outgoingMebibytes, long backlogBytes, Duration patience) {
        /** A program goes on reading even while its listeners block, so only one that is suspended reaches these. */
        public static final Bounds OF_DVM =
                new Bounds(MAX_CALL_MEBIBYTES, MAX_ANSWER_MEBIBYTES, 32 << 20, Duration.ofSeconds(5));

        /** Each thread of a program waits for its answer, which bounds the backlog. */
        public static final Bounds OF_PROGRAM =
                new Bounds(MAX_ANSWER_MEBIBYTES, MAX_CALL_MEBIBYTES, Long.MAX_VALUE, Duration.ZERO);
    }

    /** The connection has ended. The message says why. */
    public static final class GoneException extends IOException {
        private static final long serialVersionUID = 1;

        private GoneException(String reason) {
            super(reason);
        }
    }

    private final EventLoop loop;
    private final Conduit conduit;
    private final Bounds bounds;
    private final Consumer<Incoming> receiver;
    private final Frames.Reader frames;
    private final Map<Long, CompletableFuture<Message>> unanswered = new ConcurrentHashMap<>();
    private final AtomicLong lastNumber = new AtomicLong();
    private final CompletableFuture<String> gone = new CompletableFuture<>();
    private volatile @Nullable String endReason;
    private long lastProgress;
    private boolean finishing;

    /** @param receiver gets the other side's calls and notices, in order and on the loop */
    public Peer(EventLoop loop, Conduit conduit, Bounds bounds, Consumer<Incoming> receiver) {
        this.loop = loop;
        this.conduit = conduit;
        this.bounds = bounds;
        this.receiver = receiver;
        frames = new Frames.Reader(bounds.incomingMebibytes());
    }

    /** Completes with the reason when the connection has ended, after the calls that were open have failed. */
    public CompletableFuture<String> gone() {
        return gone;
    }

    /** It fails with what the other side has thrown, or with a {@link GoneException}. */
    public CompletableFuture<Message> call(int address, Message body) {
        return call(address, body, answer -> answer);
    }

    /** @param reader gets the answer on the loop, before any later message is looked at */
    public <T> CompletableFuture<T> call(int address, Message body, Function<Message, T> reader) {
        long number = lastNumber.incrementAndGet();
        byte[] frame = frame(CALL, number, address, body);
        var answer = new CompletableFuture<Message>();
        CompletableFuture<T> read = answer.thenApply(reader);
        unanswered.put(number, answer);
        String reason = endReason;
        if (reason == null) {
            send(frame);
        } else {
            unanswered.remove(number);
            answer.completeExceptionally(new GoneException(reason));
        }
        return read;
    }

    /** Sends a notice, which gets no answer. One that is too large ends the connection, since the other side might wait for it for ever. */
    public void tell(int address, Message body) {
        try {
            send(frame(NOTICE, 0, address, body));
        } catch (ProblemException tooLarge) {
            close(tooLarge.problem().summary());
        }
    }

    private byte[] frame(byte kind, long number, int address, Message body) {
        long bytes = (long) HEADER_BYTES + body.bytes().length;
        if (bytes > (long) bounds.outgoingMebibytes() << 20) {
            throw new ProblemException(
                    Headline.TOO_LARGE_TO_SEND.with(
                            "a message of " + (bytes >> 20) + " MiB", "between a program and its DVM"),
                    "the limit is " + bounds.outgoingMebibytes() + " MiB",
                    "split the job or its array");
        }
        return Frames.allocate((int) bytes)
                .put(kind)
                .putLong(number)
                .putInt(address)
                .put(body.bytes())
                .array();
    }

    private void send(byte[] frame) {
        loop.execute(() -> {
            long now = System.nanoTime();
            if (conduit.unsentBytes() == 0) {
                lastProgress = now;
            }
            if (conduit.unsentBytes() > bounds.backlogBytes()
                    && now - lastProgress > bounds.patience().toNanos()) {
                end("it has stopped reading");
            } else {
                conduit.send(frame);
            }
        });
    }

    /** Ends the connection once all that was sent has been taken. */
    public void finish() {
        loop.execute(() -> {
            finishing = true;
            onSent(0);
        });
    }

    /** Ends the connection, whatever is unsent. */
    public void close(String reason) {
        loop.execute(() -> end(reason));
    }

    @Override
    public void onSent(int count) {
        lastProgress = System.nanoTime();
        if (finishing && conduit.unsentBytes() == 0) {
            end("the connection was closed");
        }
    }

    @Override
    public void onData(byte[] bytes) {
        var data = ByteBuffer.wrap(bytes);
        try {
            for (byte[] frame = frames.next(data); frame != null && endReason == null; frame = frames.next(data)) {
                onFrame(frame);
            }
        } catch (Frames.TooLongException | RuntimeException e) {
            end("a message cannot be read: " + Reasons.of(e));
        }
    }

    private void onFrame(byte[] frame) {
        var header = ByteBuffer.wrap(frame);
        byte kind = header.get();
        long number = header.getLong();
        int address = header.getInt();
        Message body = Message.of(Arrays.copyOfRange(frame, HEADER_BYTES, frame.length));
        switch (kind) {
            case CALL, NOTICE -> receiver.accept(new Incoming(kind == CALL, number, address, body));
            case ANSWER -> callOf(number).complete(body);
            case FAILURE -> callOf(number).completeExceptionally(ExceptionJson.read(body.json()));
            default -> throw new IllegalArgumentException("it is of an unknown kind");
        }
        if (kind == ANSWER || kind == FAILURE) {
            unanswered.remove(number);
        }
    }

    private CompletableFuture<Message> callOf(long number) {
        return requireNonNull(unanswered.get(number), "an answer without a call");
    }

    @Override
    public void onEnd() {
        end(conduit.endReason());
    }

    private void end(String reason) {
        if (endReason == null) {
            endReason = reason;
            conduit.close();
            unanswered.values().forEach(answer -> answer.completeExceptionally(new GoneException(reason)));
            unanswered.clear();
            gone.complete(reason);
        }
    }

    /** A call or a notice from the other side. A call is answered once, from any thread; answering a notice does nothing. */
    public final class Incoming {
        private final boolean isCall;
        private final long number;
        private final int address;
        private final Message body;

        private Incoming(boolean isCall, long number, int address, Message body) {
            this.isCall = isCall;
            this.number = number;
            this.address = address;
            this.body = body;
        }

        public int address() {
            return address;
        }

        public Message body() {
            return body;
        }

        public void answer(Message answer) {
            reply(ANSWER, answer);
        }

        public void fail(Throwable failure) {
            reply(FAILURE, Message.of(ExceptionJson.write(failure)));
        }

        private void reply(byte kind, Message reply) {
            try {
                if (isCall) {
                    send(frame(kind, number, address, reply));
                }
            } catch (ProblemException tooLarge) {
                fail(tooLarge);
            }
        }
    }
}
