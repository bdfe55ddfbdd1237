package io.orrery.wireup.pmix;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.orrery.linux.SystemError;
import io.orrery.linux.loop.Conduit;
import io.orrery.linux.loop.EventLoop;
import io.orrery.linux.socket.Tcp;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Copies bytes between a client and libpmix's server. A client must first name the job's namespace, which is a
 * secret: so a stranger can neither start the server nor reach it through us.
 */
final class Relay {
    private static final Pattern MAJOR_VERSION = Pattern.compile("(\\d{1,3})\\.");
    private static final int HEADER_BYTES = 16;
    private static final int LENGTH_OFFSET = 8;
    private static final int MAX_GREETING_BYTES = 4096;
    private static final int MAX_UNSENT_BYTES = 256 * 1024;

    private final EventLoop loop;
    private final PmixSession session;
    private final Conduit client;
    private final ByteArrayOutputStream greeting = new ByteArrayOutputStream();
    final CallTracker calls = new CallTracker();
    private @Nullable Conduit server;
    private int serverFd;
    private volatile int rank = -1;
    private int version;

    Relay(EventLoop loop, int fd, PmixSession session) {
        this.loop = loop;
        this.session = session;
        client = new Conduit(loop, fd, new Side(fd, () -> server, calls::fromClient), session::guard);
        client.setReading(true);
    }

    void connect(int port) throws SystemError {
        int fd = Tcp.connect(Tcp.LOOPBACK, port);
        serverFd = fd;
        server = new Conduit(loop, fd, new Side(fd, () -> client, calls::fromServer), session::guard);
        server.send(greeting.toByteArray());
        server.setReading(true);
        client.setReading(true);
    }

    /** Returns the rank that the client says it is. */
    int rank() {
        return rank;
    }

    /** Returns the major version of the client's libpmix, or 0 if its greeting has not told it yet. */
    int version() {
        return version;
    }

    void close() {
        client.close();
        if (server != null) {
            server.close();
        }
    }

    /** Drops the client. The session hears of it only when libpmix has noticed, and has closed its own end. */
    void hangUp() {
        client.close();
        if (server == null || server.isClosed()) {
            session.onClosed(this);
        } else {
            Tcp.shutDownWrites(serverFd);
            server.setReading(true);
        }
    }

    private void onGreeting(byte[] bytes) {
        greeting.writeBytes(bytes);
        int name = greeting.toString(ISO_8859_1).indexOf(session.namespace());
        int afterName = name + session.namespace().length() + 1;
        if (name >= 0 && greeting.size() >= afterName + Integer.BYTES) {
            rank = ByteBuffer.wrap(greeting.toByteArray()).getInt(afterName);
            Matcher major = MAJOR_VERSION.matcher(greeting.toString(ISO_8859_1).substring(afterName + Integer.BYTES));
            version = major.lookingAt() ? Integer.parseInt(major.group(1)) : 0;
            client.setReading(false);
            session.onGreeted(this);
        } else if (greeting.size() > MAX_GREETING_BYTES || isGreetingWhole()) {
            // A PMIx tool that a rank runs has a name of its own, and would wait for an answer for ever.
            close();
            session.onClosed(this);
        }
    }

    /** The header of a greeting starts with two words of -1, and is in the machine's own byte order. */
    private boolean isGreetingWhole() {
        ByteBuffer bytes = ByteBuffer.wrap(greeting.toByteArray()).order(ByteOrder.nativeOrder());
        return bytes.limit() > HEADER_BYTES
                && bytes.getLong(0) == -1
                && bytes.limit() - HEADER_BYTES >= bytes.getInt(LENGTH_OFFSET);
    }

    /** Passes on what one side reads, no faster than the other takes it. */
    private final class Side implements Conduit.Listener {
        private final int fd;
        private final Supplier<@Nullable Conduit> other;
        private final Consumer<byte[]> observer;

        Side(int fd, Supplier<@Nullable Conduit> other, Consumer<byte[]> observer) {
            this.fd = fd;
            this.observer = observer;
            this.other = other;
        }

        @Override
        public boolean wantsData() {
            Conduit to = other.get();
            return to == null || to.unsentBytes() < MAX_UNSENT_BYTES;
        }

        @Override
        public void onData(byte[] bytes) {
            // libpmix leaves Nagle's algorithm on, so a message that needs no reply would hold up the next.
            Tcp.acknowledge(fd);
            Conduit to = other.get();
            if (to == null) {
                onGreeting(bytes);
            } else {
                observer.accept(bytes);
                to.send(bytes);
            }
        }

        @Override
        public void onSent(int count) {
            Conduit from = other.get();
            if (from != null) {
                from.setReading(true);
            }
        }

        @Override
        public void onEnd() {
            if (client.isClosed() && session.job().survivesDeaths()) {
                hangUp();
                return;
            }
            Conduit to = other.get();
            if (to != null) {
                to.finish();
            }
            session.onClosed(Relay.this);
        }
    }
}
