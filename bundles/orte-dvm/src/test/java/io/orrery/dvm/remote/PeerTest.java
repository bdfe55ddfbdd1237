package io.orrery.dvm.remote;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.orrery.base.Problem;
import io.orrery.base.ProblemException;
import io.orrery.linux.descriptor.Descriptors;
import io.orrery.linux.loop.Conduit;
import io.orrery.linux.loop.EventLoop;
import io.orrery.support.Problems;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Two peers on a pair of sockets. */
@Timeout(60)
class PeerTest {
    private static final Peer.Bounds SMALL = new Peer.Bounds(1, 1, 1 << 20, Duration.ZERO);

    private final BlockingQueue<Peer.Incoming> received = new LinkedBlockingQueue<>();
    private EventLoop loop;
    private Descriptors.Ends ends;

    @BeforeEach
    void open() throws Exception {
        loop = new EventLoop("test", Throwable::printStackTrace);
        ends = Descriptors.socketPair();
        Descriptors.stopBlocking(ends.theirs());
    }

    @AfterEach
    void close() {
        loop.close();
    }

    private Peer peerOn(int socket, Peer.Bounds bounds, boolean reads) {
        var peer = new AtomicReference<Peer>();
        CompletableFuture.runAsync(
                        () -> {
                            var conduit = new Conduit(loop, socket, new Conduit.Listener() {
                                @Override
                                public void onData(byte[] bytes) {
                                    peer.get().onData(bytes);
                                }

                                @Override
                                public void onSent(int count) {
                                    peer.get().onSent(count);
                                }

                                @Override
                                public void onEnd() {
                                    peer.get().onEnd();
                                }
                            });
                            peer.set(new Peer(loop, conduit, bounds, received::add));
                            conduit.setReading(reads);
                        },
                        loop)
                .join();
        return peer.get();
    }

    @Test
    void answersFindTheirCallsInAnyOrderAndFailuresKeepTheirType() throws Exception {
        Peer caller = peerOn(ends.ours(), SMALL, true);
        peerOn(ends.theirs(), SMALL, true);
        var problem = new Problem("what", "why \udcff", "how");
        List<CompletableFuture<Message>> calls = IntStream.range(0, 4)
                .mapToObj(at -> caller.call(at, Message.of("call " + at)))
                .toList();
        List<Peer.Incoming> seen = List.of(received.take(), received.take(), received.take(), received.take());

        seen.get(3)
                .answer(Message.of(
                        seen.get(3).body().text() + " at " + seen.get(3).address()));
        seen.get(2).fail(new ProblemException(problem));
        seen.get(1).fail(new IllegalArgumentException("no"));
        seen.get(0).fail(new NullPointerException("a bug"));

        assertThat(calls.get(3).join().text()).isEqualTo("call 3 at 3");
        assertThat(Problems.of(catchThrowable(calls.get(2)::join))).isEqualTo(problem);
        assertThatThrownBy(calls.get(1)::join)
                .cause()
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessage("no");
        assertThat(Problems.of(catchThrowable(calls.get(0)::join)).code()).isEqualTo(Problem.Code.INTERNAL);
    }

    @Test
    void whatIsTooLargeIsRefusedAndTheConnectionGoesOn() throws Exception {
        Peer caller = peerOn(ends.ours(), SMALL, true);
        peerOn(ends.theirs(), SMALL, true);
        Message large = Message.of(new byte[2 << 20]);

        assertThatThrownBy(() -> caller.call(1, large).join())
                .isInstanceOf(ProblemException.class)
                .hasMessageContaining("the limit is 1 MiB");
        CompletableFuture<Message> answer = caller.call(1, Message.EMPTY);
        received.take().answer(large);

        assertThatThrownBy(answer::join)
                .cause()
                .isInstanceOf(ProblemException.class)
                .hasMessageContaining("too large");
        assertThat(caller.gone()).isNotDone();
    }

    @Test
    void aPeerThatPassesTheLimitIsCutOffAndItsCallsFail() {
        Peer careless = peerOn(ends.ours(), Peer.Bounds.OF_PROGRAM, true);
        Peer strict = peerOn(ends.theirs(), SMALL, true);

        assertThatThrownBy(careless.call(1, Message.of(new byte[2 << 20]))::join)
                .hasCauseInstanceOf(Peer.GoneException.class);
        assertThat(strict.gone().join()).contains("the limit is 1 MiB");
        assertThatThrownBy(careless.call(1, Message.EMPTY)::join).hasCauseInstanceOf(Peer.GoneException.class);
    }

    @Test
    void aPeerThatStopsReadingIsCutOff() {
        Peer teller = peerOn(ends.ours(), SMALL, true);
        peerOn(ends.theirs(), SMALL, false);

        IntStream.range(0, 64).forEach(count -> teller.tell(1, Message.of(new byte[1 << 16])));

        assertThat(teller.gone().join()).isEqualTo("it has stopped reading");
    }

    @Test
    void finishingDeliversAllThatWasSent() {
        Peer teller = peerOn(ends.ours(), Peer.Bounds.OF_DVM, true);
        Peer listener = peerOn(ends.theirs(), Peer.Bounds.OF_PROGRAM, true);

        IntStream.range(0, 64).forEach(count -> teller.tell(count, Message.of(new byte[1 << 16])));
        teller.finish();
        listener.gone().join();

        assertThat(received)
                .extracting(Peer.Incoming::address)
                .isEqualTo(IntStream.range(0, 64).boxed().toList());
    }
}
