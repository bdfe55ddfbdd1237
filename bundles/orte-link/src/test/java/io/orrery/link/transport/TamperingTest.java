package io.orrery.link.transport;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.linux.loop.Conduit;
import io.orrery.linux.loop.EventLoop;
import io.orrery.support.Frames;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Two links on loopback, with a relay between them that alters one of the dialer's messages. */
@Timeout(60)
class TamperingTest {
    private static final String BROKEN = "damaged or changed on the way";

    private final BlockingQueue<String> heard = new LinkedBlockingQueue<>();

    /** What the relay does to the next bytes from the dialer. Confined to the loop. */
    private UnaryOperator<byte[]> alter = UnaryOperator.identity();

    private Conduit toDialer;
    private Conduit toAcceptor;

    /** Sends "first", which must arrive, and then "second" through the change. Returns what the acceptor hears then. */
    private List<String> heardAfter(String libraries, UnaryOperator<byte[]> change, int count) throws Exception {
        int[] near = LinkTest.connection();
        int[] far = LinkTest.connection();
        var dialled = new CompletableFuture<Link>();
        try (var credentials = Credentials.encrypted("s", libraries, line -> {});
                var loop = new EventLoop("test", bug -> heard.add(bug.toString()))) {
            loop.execute(() -> {
                toDialer = new Conduit(loop, near[0], bytes -> toAcceptor.send(alter.apply(bytes)));
                toAcceptor = new Conduit(loop, far[1], bytes -> toDialer.send(bytes));
                toDialer.setReading(true);
                toAcceptor.setReading(true);
                var unusedAcceptor =
                        new Link(loop, far[0], credentials, 0, false, Duration.ofHours(1), new Side(link -> {}));
                var unusedDialer =
                        new Link(loop, near[1], credentials, 0, true, Duration.ofHours(1), new Side(dialled::complete));
            });
            Link link = dialled.join();
            loop.execute(() -> link.send(Message.control("first".getBytes(US_ASCII))));
            assertThat(heard.take()).isEqualTo("first");
            loop.execute(() -> {
                alter = change;
                link.send(Message.control("second".getBytes(US_ASCII)));
            });
            var events = new ArrayList<String>();
            while (events.size() < count) {
                events.add(heard.take());
            }
            return events;
        }
    }

    /** The last is the JDK's. */
    static List<String> libraries() {
        return List.of(Credentials.LIBRARIES.defaultValue(), "");
    }

    @ParameterizedTest
    @MethodSource("libraries")
    void anHonestRelayIsNotNoticed(String libraries) throws Exception {
        assertThat(heardAfter(libraries, UnaryOperator.identity(), 1)).containsExactly("second");
    }

    @ParameterizedTest
    @MethodSource("libraries")
    void aChangedFrameEndsTheLink(String libraries) throws Exception {
        UnaryOperator<byte[]> flip = bytes -> {
            bytes[bytes.length / 2] ^= 1;
            return bytes;
        };
        assertThat(heardAfter(libraries, flip, 1).get(0)).contains(BROKEN);
    }

    @ParameterizedTest
    @MethodSource("libraries")
    void aReplayedFrameEndsTheLink(String libraries) throws Exception {
        List<String> events = heardAfter(libraries, bytes -> Frames.flatten(List.of(bytes, bytes)), 2);
        assertThat(events.get(0)).isEqualTo("second");
        assertThat(events.get(1)).contains(BROKEN);
    }

    private final class Side implements Link.Owner {
        private final Consumer<Link> whenReady;

        Side(Consumer<Link> whenReady) {
            this.whenReady = whenReady;
        }

        @Override
        public void onAuthenticated(Link link) {
            whenReady.accept(link);
        }

        @Override
        public void onMessage(Link link, Message message) {
            heard.add(new String(message.parts().get(0), US_ASCII));
        }

        @Override
        public void onBroken(Link link, String reason) {
            heard.add(reason);
        }
    }
}
