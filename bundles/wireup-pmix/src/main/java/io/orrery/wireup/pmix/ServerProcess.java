package io.orrery.wireup.pmix;

import io.orrery.base.Problem;
import io.orrery.base.RawText;
import io.orrery.linux.Child;
import io.orrery.linux.Conduit;
import io.orrery.linux.Descriptors;
import io.orrery.linux.EventLoop;
import io.orrery.linux.Signals;
import io.orrery.linux.ThisProcess;
import io.orrery.wireup.pmix.server.Control;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;

/** One process that hosts libpmix's server, for any number of jobs. Confined to the component's event loop. */
final class ServerProcess implements Conduit.Listener {
    private static final int QUOTED_ERROR_CHARACTERS = 1000;

    private final Child process;
    private final Conduit control;
    private final Conduit errors;
    private final Consumer<ServerProcess> onStopped;
    private final Control.Reader reader = new Control.Reader();
    private final Map<String, PmixSession> sessions = new HashMap<>();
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
        sessions.put(registration.namespace(), session);
        send(registration);
    }

    void deregister(String namespace) {
        sessions.remove(namespace);
        send(Control.of(Control.Kind.DEREGISTER, namespace, 0, 0));
        if (retired) {
            retire();
        }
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
            } else if (session != null) {
                session.onControl(message);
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
