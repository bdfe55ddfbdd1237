package io.orrery.node.session;

import static java.util.Objects.requireNonNull;

import io.orrery.base.ProblemException;
import io.orrery.linux.SystemError;
import io.orrery.linux.descriptor.Descriptors;
import io.orrery.linux.loop.Conduit;
import io.orrery.linux.loop.EventLoop;
import io.orrery.linux.process.ThisProcess;
import io.orrery.linux.socket.Tcp;
import io.orrery.linux.socket.UnixSockets;
import io.orrery.node.streams.RankSocket;
import io.orrery.support.JobGuard;
import io.orrery.support.Reasons;
import io.orrery.support.Secrets;
import io.orrery.wireup.RankSetup;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;

/** The sockets on which components listen for one job's ranks, and the connections that they have taken. */
public final class JobListeners {
    private final EventLoop loop;
    private final Secrets secrets;
    private final JobGuard guard;
    private final List<EventLoop.Watch> watches = new ArrayList<>();
    private final List<RankSocket> sockets = new ArrayList<>();

    public JobListeners(EventLoop loop, Secrets secrets, JobGuard guard) {
        this.loop = loop;
        this.secrets = secrets;
        this.guard = guard;
    }

    /** Call it while the job is being prepared. The rest belongs to the event loop. */
    String listen(Function<RankSetup.Socket, Consumer<byte[]>> acceptor) {
        String name = "orrery-" + secrets.nextHex(8);
        try {
            Tcp.Listener listener = UnixSockets.listen(name);
            guard.execute(() ->
                    watches.add(loop.onReadable(listener.fd(), () -> guard.run(() -> accept(listener, acceptor)))));
            return name;
        } catch (SystemError e) {
            throw new ProblemException(
                    "cannot listen for ranks on " + ThisProcess.hostName(), Reasons.of(e), e.remedy());
        }
    }

    private void accept(Tcp.Listener listener, Function<RankSetup.Socket, Consumer<byte[]>> acceptor) {
        try {
            int fd = Tcp.accept(listener);
            if (fd == Descriptors.NONE || !UnixSockets.isOurUsers(fd)) {
                Descriptors.close(fd);
                return;
            }
            var receiver = new AtomicReference<Consumer<byte[]>>(bytes -> {});
            var socket = new RankSocket(
                    (connection, reader) -> new Conduit(loop, connection, reader, guard::run),
                    fd,
                    bytes -> requireNonNull(receiver.get()).accept(bytes));
            sockets.add(socket);
            receiver.set(acceptor.apply(socket));
        } catch (SystemError e) {
            close();
            throw new ProblemException(
                    "cannot take a rank's connection on " + ThisProcess.hostName(), Reasons.of(e), e.remedy());
        }
    }

    void close() {
        watches.forEach(EventLoop.Watch::close);
        sockets.forEach(RankSocket::close);
    }
}
