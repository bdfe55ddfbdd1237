package io.orrery.cli.dvm;

import io.orrery.linux.Signals;
import io.orrery.linux.descriptor.Descriptors;
import io.orrery.linux.loop.Conduit;
import io.orrery.linux.loop.EventLoop;
import io.orrery.linux.process.ThisProcess;
import io.orrery.linux.socket.DescriptorPassing;
import io.orrery.linux.socket.UnixSockets;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads what one client sends: its descriptors, its request, and then its signals. Confined to the loop. */
final class Connection implements Conduit.Listener {
    private static final int STREAMS = 3;
    private static final byte UNKNOWN_FORMAT = '?';

    private final EventLoop loop;
    private final int pid;
    private final int[] descriptors;
    private final Consumer<Client> server;
    private final Conduit conduit;
    private ByteBuffer part = ByteBuffer.allocate(Integer.BYTES);
    private boolean hasLength;
    private @Nullable Client client;

    private Connection(EventLoop loop, int socket, int pid, int[] descriptors, Consumer<Client> server) {
        this.loop = loop;
        this.pid = pid;
        this.descriptors = descriptors;
        this.server = server;
        conduit = new Conduit(loop, socket, this);
    }

    /** Takes a new connection, and hands the client to the server if its request ever comes. */
    static void open(EventLoop loop, int socket, Consumer<Client> server) {
        Optional<UnixSockets.Peer> peer =
                UnixSockets.peerOf(socket).filter(process -> process.user() == ThisProcess.userId());
        if (peer.isEmpty()) {
            Descriptors.close(socket);
            return;
        }
        var watch = new EventLoop.Watch[1];
        watch[0] = loop.onReadable(socket, () -> {
            watch[0].detach();
            int[] descriptors = DescriptorPassing.receive(socket);
            var connection = new Connection(loop, socket, peer.get().pid(), descriptors, server);
            if (descriptors.length == STREAMS) {
                connection.conduit.setReading(true);
            } else {
                connection.drop();
            }
        });
    }

    @Override
    public void onData(byte[] bytes) {
        var data = ByteBuffer.wrap(bytes);
        while (data.hasRemaining() && !conduit.isClosed()) {
            if (client != null) {
                client.deliver(data.get());
                continue;
            }
            int count = Math.min(part.remaining(), data.remaining());
            part.put(bytes, data.position(), count);
            data.position(data.position() + count);
            if (!part.hasRemaining()) {
                onPart();
            }
        }
    }

    private void onPart() {
        if (!hasLength && part.getInt(0) > 0 && part.getInt(0) <= ClientRequest.MAX_BYTES) {
            part = ByteBuffer.allocate(part.getInt(0));
            hasLength = true;
            return;
        }
        Optional<ClientRequest> request = hasLength ? ClientRequest.decode(part.array()) : Optional.empty();
        if (request.isPresent()) {
            client = new Client(loop, conduit, request.get(), pid, descriptors);
            server.accept(client);
        } else {
            conduit.send(new byte[] {UNKNOWN_FORMAT, 0});
            drop();
        }
    }

    @Override
    public void onEnd() {
        if (client == null) {
            drop();
        } else {
            client.deliver(Signals.KILL);
        }
    }

    private void drop() {
        conduit.close();
        IntStream.of(descriptors).forEach(Descriptors::close);
    }
}
