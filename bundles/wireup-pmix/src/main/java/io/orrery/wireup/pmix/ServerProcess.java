package io.orrery.wireup.pmix;

import io.orrery.base.Problem;
import io.orrery.base.RawText;
import io.orrery.linux.Signals;
import io.orrery.linux.descriptor.Descriptors;
import io.orrery.linux.loop.Conduit;
import io.orrery.linux.loop.EventLoop;
import io.orrery.linux.process.Child;
import io.orrery.linux.process.ThisProcess;
import io.orrery.wireup.pmix.server.Control;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** One process that hosts libpmix's server, for any number of jobs. Confined to the component's event loop. */
final class ServerProcess implements Conduit.Listener {
    private static final int QUOTED_ERROR_CHARACTERS = 1000;

    private final Child process;
    private final Conduit control;
    private final Conduit errors;
    private final Consumer<ServerProcess> onStopped;
    private final Control.Reader reader = new Control.Reader();
    private final Map<String, PmixSession> sessions = new HashMap<>();
    /** The namespaces that are registered only because clients here have connected to them. */
    private final Set<String> guests = new HashSet<>();

    private final StringBuilder lastErrors = new StringBuilder();
    private int jobsServed;
    private boolean retired;
    private boolean stopped;

    ServerProcess(EventLoop loop, ServerCommand command, Consumer<ServerProcess> onStopped) throws IOException {
        this.onStopped = onStopped;
        Descriptors.Ends socket = Descriptors.socketPair();
        control = new Conduit(loop, socket.ours(), this);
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
        send(registration);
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
                        other -> {
                            members.forEach(session -> session.remote.onIntroduced(other));
                            if (!sessions.containsKey(Namespaces.of(other)) && guests.add(Namespaces.of(other))) {
                                send(Registration.of(other));
                            }
                        });
    }

    void send(Control message) {
        control.send(message.encode());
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
        Child.Exit exit = process.killAndReap();
        errors.drain();
        errors.close();
        onStopped.accept(this);
        return exit;
    }

    @Override
    public void onData(byte[] bytes) {
        for (Control message : reader.feed(bytes)) {
            PmixSession session = sessions.get(message.namespace());
            if (message.kind() == Control.Kind.UNAVAILABLE) {
                stop();
                failAll(
                        "an Open MPI program needs libpmix, and none can be loaded",
                        message.text(),
                        "install libpmix 4 or 5 (Debian: libpmix2; Fedora: pmix), or name its file with --mca "
                                + ServerCommand.LIBRARY + " PATH");
            } else if (message.kind() == Control.Kind.FENCE || message.kind() == Control.Kind.CONNECT) {
                Gathering.of(message)
                        .ifPresentOrElse(this::gather, () -> send(message.answer(Status.NOT_FOUND, new byte[0])));
            } else if (session != null) {
                session.onControl(message);
            } else if (message.kind() == Control.Kind.FETCH) {
                hostOf(message.namespace())
                        .ifPresentOrElse(
                                host -> host.remote.fetch(message),
                                () -> send(message.answer(Status.NOT_FOUND, new byte[0])));
            }
        }
    }

    @Override
    public void onEnd() {
        Child.Exit exit = stop();
        String how = exit.signal() != 0
                ? "it died of " + Signals.describe(exit.signal())
                : "it exited with status " + exit.code();
        failAll(
                "libpmix's server ended unexpectedly",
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
