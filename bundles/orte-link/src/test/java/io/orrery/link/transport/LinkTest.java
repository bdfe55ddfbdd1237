package io.orrery.link.transport;

import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.linux.descriptor.Descriptors;
import io.orrery.linux.loop.EventLoop;
import io.orrery.linux.socket.Tcp;
import io.orrery.support.MemoryBudget;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Two links on a real loopback connection. */
@Timeout(60)
class LinkTest {
    private final BlockingQueue<Object> heard = new LinkedBlockingQueue<>();
    private final MemoryBudget budget = new MemoryBudget(1 << 30, "here");

    private class Side implements Link.Owner {
        @Override
        public Optional<MemoryBudget.Account> admit(int job, int bytes) {
            return Optional.of(budget.open(job));
        }

        @Override
        public void onMessage(Link link, Message message) {
            heard.add(message);
        }

        @Override
        public void onBroken(Link link, String reason) {
            heard.add(reason);
        }
    }

    static int[] connection() throws Exception {
        Tcp.Listener listener = Tcp.listen(Tcp.LOOPBACK);
        int dialled = Tcp.connect(Tcp.LOOPBACK, listener.port());
        int accepted = Descriptors.NONE;
        while (accepted == Descriptors.NONE) {
            accepted = Tcp.accept(listener);
        }
        Descriptors.close(listener.fd());
        return new int[] {accepted, dialled};
    }

    private void open(EventLoop loop, int fd, boolean dials, Duration timeout, Consumer<Link> whenReady) {
        loop.execute(() -> {
            var unused = new Link(
                    loop,
                    fd,
                    Credentials.encrypted("s", "libssl.so.3,libssl.so.1.1", line -> {}),
                    0,
                    dials,
                    timeout,
                    new Side() {
                        @Override
                        public void onAuthenticated(Link link) {
                            whenReady.accept(link);
                        }
                    });
        });
    }

    @Test
    void controlAndOtherJobsOvertakeALargeMessage() throws Exception {
        int[] ends = connection();
        byte[] large = new byte[32 << 20];
        new Random(1).nextBytes(large);
        try (var loop = new EventLoop("test", heard::add)) {
            open(loop, ends[0], false, Duration.ofMinutes(1), link -> {});
            open(loop, ends[1], true, Duration.ofMinutes(1), link -> {
                link.send(new Message(Message.Kind.DATA, 1, List.of(large)));
                link.send(new Message(Message.Kind.DATA, 2, List.of(new byte[1 << 20])));
                link.send(new Message(Message.Kind.CONTROL, 3, List.of(new byte[1])));
            });
            assertThat(((Message) heard.take()).job()).isEqualTo(3);
            assertThat(((Message) heard.take()).job()).isEqualTo(2);
            assertThat(Arrays.equals(((Message) heard.take()).parts().get(0), large))
                    .isTrue();
        }
    }

    /** The peer's loop stands still after the handshake, as a stopped process would, until our own has seen many beats. */
    private Object afterAPauseOfThePeer(boolean allowed) throws Exception {
        int[] ends = connection();
        var timeout = Duration.ofSeconds(1);
        var resume = new CompletableFuture<Void>();
        try (var peer = new EventLoop("peer", heard::add);
                var loop = new EventLoop("test", heard::add)) {
            open(peer, ends[0], false, Duration.ofMinutes(1), link -> {
                resume.join();
                link.send(Message.control(new byte[1]));
            });
            open(loop, ends[1], true, timeout, link -> {
                if (allowed) {
                    link.allowPeerToPause();
                    // Fills the peer's buffer, so that only probes are answered.
                    link.send(Message.control(new byte[16 << 20]));
                    loop.after(timeout.multipliedBy(2), () -> resume.complete(null));
                }
            });
            try {
                return heard.take();
            } finally {
                resume.complete(null);
            }
        }
    }

    @Test
    void aSilentPeerIsLost() throws Exception {
        assertThat(afterAPauseOfThePeer(false)).asString().contains("silent for 1 s");
    }

    @Test
    void aPeerThatMayPauseIsKeptWhileItsKernelAnswers() throws Exception {
        assertThat(afterAPauseOfThePeer(true)).isInstanceOf(Message.class);
    }
}
