package io.orrery.wireup.pmix;

import io.orrery.base.Problem;
import io.orrery.base.ProblemException;
import io.orrery.base.RawText;
import io.orrery.headline.Headline;
import io.orrery.linux.Signals;
import io.orrery.linux.descriptor.Descriptors;
import io.orrery.linux.loop.Conduit;
import io.orrery.linux.loop.EventLoop;
import io.orrery.linux.process.Child;
import io.orrery.linux.process.ThisProcess;
import io.orrery.support.Frames;
import io.orrery.wireup.Universe;
import io.orrery.wireup.WireupJob;
import io.orrery.wireup.pmix.server.Control;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** The node's side of one server of libpmix, which has any number of jobs. Confined to the component's event loop. */
final class ServerProcess implements Conduit.Listener {
    private static final int QUOTED_ERROR_CHARACTERS = 1000;

    /** A message of no known job may have so much. Only the answer to it, or a reason, is of any use. */
    private static final int MAX_UNCOUNTED_BYTES = 1 << 20;

    /** @param end how many bytes will have been sent once this message has */
    private record Unsent(long end, WireupJob job, long size) {}

    private final EventLoop loop;
    /** Empty for a server in this process. */
    private final Optional<Child> process;

    private final Conduit control;
    private final Conduit errors;
    private final Consumer<ServerProcess> onStopped;
    private final Control.Reader reader = new Control.Reader(this::admit);
    private final Queue<Unsent> unsent = new ArrayDeque<>();
    private final Map<String, PmixSession> sessions = new HashMap<>();
    /** The namespaces that are registered only because clients here have connected to them. */
    private final Set<String> guests = new HashSet<>();

    private final StringBuilder lastErrors = new StringBuilder();
    private long queuedBytes;
    private long sentBytes;

    /** Gives back the memory of the message that is arriving. */
    private Runnable releaseIncoming = () -> {};

    private int jobsServed;
    private boolean retired;
    private boolean stopped;

    ServerProcess(EventLoop loop, ServerCommand command, Consumer<ServerProcess> onStopped) throws IOException {
        this.loop = loop;
        this.onStopped = onStopped;
        Descriptors.Ends socket = Descriptors.socketPair();
        control = new Conduit(loop, socket.ours(), this, this::guard);
        int errorEnd = Descriptors.NONE;
        try {
            Descriptors.Ends pipe = Descriptors.pipeFromChild();
            errorEnd = pipe.theirs();
            errors = new Conduit(loop, pipe.ours(), this::keepErrors);
            errors.setReading(true);
            process = command.start(socket.theirs(), errorEnd);
        } catch (IOException | RuntimeException e) {
            control.close();
            throw e;
        } finally {
            Descriptors.close(socket.theirs());
            Descriptors.close(errorEnd);
        }
        control.setReading(true);
    }

    int jobsServed() {
        return jobsServed;
    }

    void register(PmixSession session, Control registration) {
        jobsServed++;
        if (guests.remove(registration.namespace())) {
            forget(registration.namespace());
        }
        sessions.put(registration.namespace(), session);
        send(registration, session.job());
    }

    void deregister(String namespace) {
        sessions.remove(namespace);
        guests.add(namespace);
        for (String guest : List.copyOf(guests)) {
            if (hostOf(guest).isEmpty()) {
                guests.remove(guest);
                forget(guest);
            }
        }
        if (retired) {
            retire();
        }
    }

    private void forget(String namespace) {
        send(Control.of(Control.Kind.DEREGISTER, namespace, 0, 0));
    }

    /** Returns a job here that has connected to another. */
    private Optional<PmixSession> hostOf(String guest) {
        return sessions.values().stream()
                .filter(session -> session.remote.knows(guest))
                .findAny();
    }

    private void gather(Gathering gathering) {
        List<PmixSession> members = gathering.ranks().keySet().stream()
                .map(sessions::get)
                .filter(session -> session != null && gathering.hasRanksOn(session.job()))
                .toList();
        if (members.isEmpty()) {
            return;
        }
        members.get(0)
                .remote
                .gather(
                        gathering,
                        members.stream().map(session -> session.job().name()).collect(Collectors.toSet()),
                        other -> members.forEach(session -> {
                            introduce(other, session);
                            session.dead.onIntroduced(other);
                        }));
    }

    /** Lets the clients of a job ask about another. */
    void introduce(Universe.OtherJob other, PmixSession to) {
        to.remote.onIntroduced(other);
        if (!sessions.containsKey(Namespaces.of(other)) && guests.add(Namespaces.of(other))) {
            to.guard(() -> send(Registration.of(other, to.job()), to.job()));
        }
    }

    /** Newer versions of libpmix ask in their own name. */
    private void query(Control request) {
        PmixSession asker = sessions.get(request.namespace());
        var unused = new Queries(asker == null ? sessions.values() : List.of(asker))
                .answer(request)
                .thenAcceptAsync(answer -> guard(() -> send(answer)), loop);
    }

    /**
     * Sends a message that counts against a job's memory until it has left.
     *
     * @throws ProblemException naming the limit, if it is too large
     */
    void send(Control message, WireupJob job) {
        long size = message.size();
        if (!Control.fits(size)) {
            throw new ProblemException(tooLarge(size));
        }
        job.holdMemory(size);
        send(message);
        unsent.add(new Unsent(queuedBytes, job, size));
        onSent(0);
    }

    private void send(Control message) {
        for (byte[] array : message.encode()) {
            queuedBytes += array.length;
            control.send(array);
        }
    }

    @Override
    public void onSent(int count) {
        sentBytes += count;
        while (!unsent.isEmpty() && unsent.element().end() <= sentBytes) {
            Unsent gone = unsent.remove();
            gone.job().releaseMemory(gone.size());
        }
    }

    static Problem tooLarge(long bytes) {
        return new Problem(
                Headline.TOO_MUCH_DATA.with("a PMIx call on " + ThisProcess.hostName()),
                "it has " + bytes + " bytes, and the limit is " + Control.MAX_MEBIBYTES + " MiB",
                "send bulk data over the program's own connections");
    }

    /** Stops the process once its jobs have ended. */
    void retire() {
        retired = true;
        if (sessions.isEmpty()) {
            stop();
        }
    }

    /** It keeps no files, so there is nothing for it to finish. */
    Child.Exit stop() {
        if (stopped) {
            return new Child.Exit(0, Signals.KILL);
        }
        stopped = true;
        control.close();
        Child.Exit exit = process.map(Child::killAndReap).orElse(new Child.Exit(1, 0));
        errors.drain();
        errors.close();
        onStopped.accept(this);
        return exit;
    }

    /** After a fault in the stream itself nothing more can be read, so it ends this server and the jobs that use it. */
    private void guard(Runnable task) {
        try {
            task.run();
        } catch (Throwable thrown) {
            stop();
            for (PmixSession session : sessions.values()) {
                session.guard(() -> {
                    throw thrown;
                });
            }
        }
    }

    /** Returns the job on whose behalf a message about a namespace is handled. */
    private Optional<PmixSession> ownerOf(String namespace) {
        return Optional.ofNullable(sessions.get(namespace)).or(() -> hostOf(namespace));
    }

    private boolean admit(String namespace, long size) {
        Optional<WireupJob> job = ownerOf(namespace).map(PmixSession::job);
        if (job.isEmpty()) {
            return size <= MAX_UNCOUNTED_BYTES;
        }
        try {
            job.get().holdMemory(size);
            releaseIncoming = () -> job.get().releaseMemory(size);
            return true;
        } catch (ProblemException e) {
            job.get().fail(e.problem());
            return false;
        }
    }

    @Override
    public void onData(byte[] bytes) {
        try {
            ByteBuffer in = ByteBuffer.wrap(bytes);
            for (Control message = reader.next(in); message != null; message = reader.next(in)) {
                releaseIncoming.run();
                releaseIncoming = () -> {};
                dispatch(message);
            }
        } catch (Frames.TooLongException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void dispatch(Control message) {
        ownerOf(message.namespace())
                .ifPresentOrElse(owner -> owner.guard(() -> handle(message, owner)), () -> handleOwnerless(message));
    }

    private void handle(Control message, PmixSession owner) {
        if (message.kind() == Control.Kind.QUERY) {
            query(message);
        } else if (message.kind() == Control.Kind.FENCE
                || message.kind() == Control.Kind.CONNECT
                || message.kind() == Control.Kind.GROUP) {
            Gathering.of(message)
                    .ifPresentOrElse(this::gather, () -> send(message.answer(Status.NOT_FOUND, List.of())));
        } else if (message.kind() == Control.Kind.FETCH || sessions.containsKey(message.namespace())) {
            owner.onControl(message);
        }
    }

    private void handleOwnerless(Control message) {
        if (message.kind() == Control.Kind.UNAVAILABLE) {
            stop();
            failAll(
                    Headline.NO_LIBPMIX.text(),
                    message.text(),
                    "install libpmix 4.1 or later (Debian: libpmix2; Fedora: pmix), or name its file with --mca "
                            + ServerCommand.LIBRARY + " PATH");
        } else if (message.kind() == Control.Kind.QUERY) {
            query(message);
        } else if (message.kind() == Control.Kind.FETCH || message.kind() == Control.Kind.JOB_CONTROL) {
            send(message.answer(Status.NOT_FOUND, List.of()));
        }
    }

    @Override
    public void onEnd() {
        Child.Exit exit = stop();
        String how = exit.signal() != 0
                ? "it died of " + Signals.describe(exit.signal())
                : "it exited with status " + exit.code();
        failAll(
                Headline.PMIX_SERVER_ENDED.text(),
                how + (lastErrors.isEmpty() ? "" : ", and said:\n" + lastErrors),
                "run the job again, or try another libpmix with --mca " + ServerCommand.LIBRARY + " PATH");
    }

    private void failAll(String what, String cause, String remedy) {
        for (PmixSession session : sessions.values()) {
            session.job().fail(new Problem(what + " on " + ThisProcess.hostName(), cause, remedy));
        }
    }

    private void keepErrors(byte[] bytes) {
        lastErrors.append(RawText.decode(bytes)).delete(0, Math.max(0, lastErrors.length() - QUOTED_ERROR_CHARACTERS));
    }
}
