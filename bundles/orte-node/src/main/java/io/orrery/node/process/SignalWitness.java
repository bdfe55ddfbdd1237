package io.orrery.node.process;

import io.orrery.linux.Signals;
import io.orrery.linux.SystemError;
import io.orrery.linux.descriptor.Descriptors;
import io.orrery.linux.loop.Conduit;
import io.orrery.linux.loop.EventLoop;
import io.orrery.linux.process.Child;
import io.orrery.linux.process.Spawn;
import io.orrery.support.TextFile;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A child that only tells which signals it gets. Depending on its ProctrackType, Slurm signals either a step's tasks or
 * all their descendants. What this child gets, the ranks have got too. Confined to the event loop once it is built.
 */
public final class SignalWitness {
    /** It prints each signal's name, and answers each line with an empty one. A trap may make {@code read} fail. */
    private static final String SCRIPT = """
            for signal; do trap "echo $signal; again=1" "$signal"; done
            while again=; { read -r _ && echo; } || [ -n "$again" ]; do :; done
            """;

    /** Slurm signals a node's processes one by one, and the launcher's node perhaps first. */
    private static final Duration SENDING_TIME = Duration.ofMillis(100);

    /** For a shell that is stopped, or starved. */
    private static final Duration PATIENCE = Duration.ofSeconds(2);

    private final EventLoop loop;
    private final IntConsumer onSignal;
    private final Child shell;
    private final Queue<CompletableFuture<Void>> unanswered = new ArrayDeque<>();
    private final StringBuilder line = new StringBuilder();
    private @Nullable Conduit conduit;

    public SignalWitness(EventLoop loop, IntConsumer onSignal) throws SystemError {
        this.loop = loop;
        this.onSignal = onSignal;
        var arguments = new ArrayList<>(List.of("sh", "-c", SCRIPT, "orrery-witness"));
        arguments.addAll(TextFile.words(Signals.OF_SCHEDULERS));
        Descriptors.Ends ends = Descriptors.socketPair();
        try {
            // Like a rank, it has a process group of its own. It ends with its input.
            shell = new Spawn(
                            "/bin/sh",
                            arguments,
                            Map.of(),
                            "/",
                            List.of(ends.theirs(), ends.theirs(), Descriptors.NONE))
                    .start();
        } catch (SystemError e) {
            Descriptors.close(ends.ours());
            throw e;
        } finally {
            Descriptors.close(ends.theirs());
        }
        loop.execute(() -> {
            conduit = new Conduit(loop, ends.ours(), this::hear);
            conduit.setReading(true);
        });
    }

    private void hear(byte[] bytes) {
        for (byte character : bytes) {
            if (character != '\n') {
                line.append((char) character);
            } else if (line.isEmpty()) {
                unanswered.remove().complete(null);
            } else {
                int signal = Signals.parse(line.toString());
                line.setLength(0);
                onSignal.accept(signal);
            }
        }
    }

    /** Runs a task once any signal that is being sent just now has been told. Tasks keep their order. */
    public void afterTestimony(Runnable task) {
        loop.after(SENDING_TIME, () -> {
            var answer = new CompletableFuture<Void>();
            var unused = answer.thenRun(() -> loop.execute(task));
            if (conduit == null || conduit.isClosed()) {
                answer.complete(null);
            } else {
                unanswered.add(answer);
                conduit.send(new byte[] {'\n'});
                loop.after(PATIENCE, () -> answer.complete(null));
            }
        });
    }

    /** Call it off the loop. */
    public void close() {
        shell.killAndReap();
    }
}
