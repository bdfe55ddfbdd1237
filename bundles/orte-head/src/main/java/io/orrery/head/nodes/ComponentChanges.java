package io.orrery.head.nodes;

import io.orrery.base.Problem;
import io.orrery.base.ProblemException;
import io.orrery.base.RawText;
import io.orrery.headline.Headline;
import io.orrery.protocol.Order;
import io.orrery.support.Reasons;
import io.orrery.support.Scheduler;
import io.orrery.support.Workers;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;

/** Changes the components of all nodes, or of none: each prepares the change, and commits it once all have. */
public final class ComponentChanges {
    private static final int MAX_JAR_MEBIBYTES = 128;
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    private final Scheduler loop;
    private final Daemons daemons;
    /** For each daemon, the steps that it has not answered, oldest first. Confined to the loop. */
    private final Map<Integer, Queue<CompletableFuture<Optional<Problem>>>> unanswered = new HashMap<>();

    public ComponentChanges(Scheduler loop, Daemons daemons) {
        this.loop = loop;
        this.daemons = daemons;
    }

    public void install(Path jar) {
        String what = Headline.CANNOT_INSTALL.with(RawText.of(jar.toAbsolutePath()));
        try (InputStream in = Files.newInputStream(jar)) {
            byte[] bytes = in.readNBytes((MAX_JAR_MEBIBYTES << 20) + 1);
            if (bytes.length > MAX_JAR_MEBIBYTES << 20) {
                throw new ProblemException(
                        what,
                        "it is larger than the limit of " + MAX_JAR_MEBIBYTES + " MiB",
                        "put its libraries in site/");
            }
            change(what, Order.Swap.Step.PREPARE_INSTALL, bytes);
        } catch (IOException e) {
            throw new ProblemException(what, Reasons.of(e), "check the path and its permissions");
        }
    }

    public void remove(String component) {
        change(Headline.CANNOT_REMOVE.with(component), Order.Swap.Step.PREPARE_REMOVAL, RawText.encode(component));
    }

    private synchronized void change(String what, Order.Swap.Step preparation, byte[] subject) {
        Optional<Problem> failure = onAllNodes(preparation, subject);
        Optional<Problem> late =
                onAllNodes(failure.isEmpty() ? Order.Swap.Step.COMMIT : Order.Swap.Step.ROLL_BACK, new byte[0]);
        failure.map(problem -> new Problem(what + "; no node was changed", problem.summary(), problem.remedy()))
                .or(() -> late)
                .ifPresent(problem -> {
                    throw new ProblemException(problem);
                });
    }

    /** Returns the first failure. */
    private Optional<Problem> onAllNodes(Order.Swap.Step step, byte[] subject) {
        var sent = new CompletableFuture<Map<Integer, CompletableFuture<Optional<Problem>>>>();
        loop.execute(() -> {
            var answers = new TreeMap<Integer, CompletableFuture<Optional<Problem>>>();
            for (int daemon : daemons.living()) {
                answers.put(daemon, new CompletableFuture<>());
                unanswered.computeIfAbsent(daemon, first -> new ArrayDeque<>()).add(answers.get(daemon));
            }
            daemons.broadcast(daemons.living(), new Order.Swap(step, ByteBuffer.wrap(subject)));
            sent.complete(answers);
        });
        if (!Workers.awaitAll(List.of(sent), PATIENCE)) {
            return Optional.of(new Problem("the virtual machine has closed", "", ""));
        }
        Workers.awaitAll(sent.join().values(), PATIENCE);
        return sent.join().entrySet().stream()
                .flatMap(answer -> answer
                        .getValue()
                        .getNow(Optional.of(new Problem("no answer within " + PATIENCE.toSeconds() + " s", "", "")))
                        .map(problem -> new Problem(
                                "on " + daemons.nameOf(answer.getKey()) + ", " + problem.what(),
                                problem.cause(),
                                problem.remedy()))
                        .stream())
                .findFirst();
    }

    /** Call it on the loop. */
    public void onAnswer(int daemon, Optional<Problem> failure) {
        Queue<CompletableFuture<Optional<Problem>>> steps = unanswered.get(daemon);
        if (steps != null && !steps.isEmpty()) {
            steps.remove().complete(failure);
        }
    }
}
