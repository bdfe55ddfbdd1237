package io.orrery.link.launch;

import static java.util.Objects.requireNonNull;

import io.orrery.base.ProblemException;
import io.orrery.headline.Headline;
import io.orrery.link.transport.Acceptor;
import io.orrery.link.transport.Credentials;
import io.orrery.link.transport.Dialer;
import io.orrery.link.transport.Link;
import io.orrery.link.transport.Message;
import io.orrery.link.transport.Pauses;
import io.orrery.link.transport.Ports;
import io.orrery.link.tree.Membership;
import io.orrery.linux.loop.EventLoop;
import io.orrery.linux.process.ThisProcess;
import io.orrery.mca.Settings;
import io.orrery.mca.Variable;
import io.orrery.protocol.wire.Wire;
import io.orrery.support.Secrets;
import io.orrery.support.Timeouts;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/**
 * What stands on a daemon's command line where nothing else reaches it. It holds a random key and a port of its own, and
 * not the secret. The first who proves that key there gets the real ticket, over TLS even where links are not encrypted,
 * and the port closes. Confined to the event loop, but for its constructor.
 */
final class SingleUseTicket implements AutoCloseable {
    static final Variable<Boolean> ALLOWED = Variable.flag(
                    "plm_base_ticket_on_command_line",
                    "Give each daemon a single-use ticket on its command line. Other users can read it, and one who uses it first can run commands as you")
            .atLevel(5)
            .with(Variable.Flag.PER_DVM);

    /** What a daemon says if it gets nothing for it. */
    static final String REFUSED = "cannot redeem its single-use ticket";

    private final Credentials credentials;
    private final Acceptor acceptor;
    private final Wire.SingleUseTicket words;
    private byte @Nullable [] ticket;
    private boolean redeemed;

    /** This blocks. */
    SingleUseTicket(EventLoop loop, Membership membership, byte[] ticket) {
        this.ticket = ticket;
        Settings settings = membership.settings();
        String key = Secrets.hex(32);
        credentials = Credentials.encrypted(key, settings.get(Credentials.LIBRARIES), line -> {});
        try {
            acceptor =
                    new Acceptor(loop, Ports.open(settings), membership, credentials, (link, hello) -> onHello(link));
        } catch (ProblemException e) {
            credentials.close();
            throw e;
        }
        words = Wire.SingleUseTicket.newBuilder()
                .setKey(key)
                .setIssuer(membership.self())
                .setIssuerName(membership.nameOf(membership.self()))
                .addAllAddresses(acceptor.addresses())
                .setLibraries(settings.get(Credentials.LIBRARIES))
                .setPatienceSeconds(Timeouts.launch(settings).toSeconds() / 2)
                .build();
    }

    /** Returns what goes on the command line. */
    byte[] toBytes() {
        return words.toByteArray();
    }

    boolean isRedeemed() {
        return redeemed;
    }

    private void onHello(Link link) {
        if (ticket == null) {
            link.close();
        } else {
            link.send(Message.control(ticket));
            redeemed = true;
            close();
        }
    }

    @Override
    public void close() {
        ticket = null;
        acceptor.close();
        credentials.close();
    }

    /** Fetches the real ticket, in a new daemon. This blocks. */
    static byte[] redeem(byte[] bytes) throws IOException {
        Wire.SingleUseTicket words = Wire.SingleUseTicket.parseFrom(bytes);
        var patience = Duration.ofSeconds(words.getPatienceSeconds());
        var fetched = new CompletableFuture<byte[]>();
        try (var credentials = Credentials.encrypted(words.getKey(), words.getLibraries(), line -> {});
                var loop = new EventLoop("orrery-ticket", fetched::completeExceptionally)) {
            loop.execute(() -> {
                var unused = new Dialer(
                        loop,
                        new Pauses(loop, patience, System::currentTimeMillis),
                        credentials,
                        new Dialer.Call(
                                words.getIssuer(), words.getIssuerName(), words.getAddressesList(), patience, patience),
                        link -> ask(link, fetched),
                        problem -> fetched.completeExceptionally(new IOException(problem.cause())));
            });
            return fetched.join();
        } catch (CompletionException e) {
            throw new ProblemException(
                    Headline.DAEMON_FAILED.with(ThisProcess.hostName() + " " + REFUSED),
                    "it has been used, or the launch is over, or " + words.getIssuerName() + " cannot be reached\n"
                            + requireNonNull(e.getCause()).getMessage(),
                    "open the firewall between them, or name their network with --mca oob_tcp_if_include");
        }
    }

    private static void ask(Link link, CompletableFuture<byte[]> fetched) {
        link.handOver(new Link.Owner() {
            @Override
            public void onMessage(Link from, Message message) {
                link.close();
                fetched.complete(message.parts().get(0));
            }

            @Override
            public void onBroken(Link broken, String reason) {
                fetched.completeExceptionally(new IOException(reason));
            }
        });
        link.send(Message.control(Wire.Hello.getDefaultInstance().toByteArray()));
    }
}
