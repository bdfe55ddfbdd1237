package io.orrery.head.nodes;

import io.orrery.base.Problem;
import io.orrery.base.ProblemException;
import io.orrery.base.RawText;
import io.orrery.headline.Headline;
import io.orrery.mca.Inventory;
import io.orrery.protocol.Order;
import io.orrery.support.Installer;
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
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;

/** Changes the components of all nodes, or of none: each prepares the change, and commits it once all have. */
public final class ComponentChanges {
    private static final int MAX_JAR_MEBIBYTES = 128;
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    private final Scheduler loop;
    private final Daemons daemons;
    /** For each daemon, the steps that it has not answered, oldest first. Confined to the loop. */
    private final Map<Integer, Queue<CompletableFuture<Optional<Problem>>>> unanswered = new HashMap<>();

    /** The daemons that have joined, and lack the earlier changes. They take part in no other. Confined to the loop. */
    private final Set<Integer> behind = new HashSet<>();
    /** Guarded by this. */
    private final ComponentHistory history = new ComponentHistory();

    public ComponentChanges(Scheduler loop, Daemons daemons) {
        this.loop = loop;
        this.daemons = daemons;
    }

    /** @param here the head's own components */
    public void install(Path jar, Installer here) {
        String what = Headline.CANNOT_INSTALL.with(RawText.of(jar.toAbsolutePath()));
        try (InputStream in = Files.newInputStream(jar)) {
            byte[] bytes = in.readNBytes((MAX_JAR_MEBIBYTES << 20) + 1);
            if (bytes.length > MAX_JAR_MEBIBYTES << 20) {
                throw new ProblemException(
                        what,
                        "it is larger than the limit of " + MAX_JAR_MEBIBYTES + " MiB",
                        "put its libraries in site/");
            }
            change(what, Order.Swap.Step.PREPARE_INSTALL, bytes, here);
        } catch (IOException e) {
            throw new ProblemException(what, Reasons.of(e), "check the path and its permissions");
        }
    }

    public void remove(String component, Installer here) {
        change(
                Headline.CANNOT_REMOVE.with(component),
                Order.Swap.Step.PREPARE_REMOVAL,
                RawText.encode(component),
                here);
    }

    private synchronized void change(String what, Order.Swap.Step preparation, byte[] subject, Installer here) {
        List<Inventory.Installed> before = here.installed();
        Supplier<List<Integer>> level = () -> daemons.living().stream()
                .filter(daemon -> !behind.contains(daemon))
                .toList();
        Optional<Problem> failure = onNodes(level, preparation, subject);
        Optional<Problem> late =
                onNodes(level, failure.isEmpty() ? Order.Swap.Step.COMMIT : Order.Swap.Step.ROLL_BACK, new byte[0]);
        if (failure.isEmpty()) {
            history.add(preparation, subject, before, here.installed());
        }
        failure.map(problem -> new Problem(what + "; no node was changed", problem.summary(), problem.remedy()))
                .or(() -> late)
                .ifPresent(problem -> {
                    throw new ProblemException(problem);
                });
    }

    /** Repeats all changes on daemons that have just joined. Call it on the loop. If it fails, they must be ended. */
    public CompletableFuture<Void> catchUp(List<Integer> joined, Executor workers) {
        behind.addAll(joined);
        return CompletableFuture.runAsync(() -> replayOn(joined), workers);
    }

    private synchronized void replayOn(List<Integer> joined) {
        Supplier<List<Integer>> living =
                () -> joined.stream().filter(daemons::isLiving).toList();
        for (ComponentHistory.Change change : history.changes()) {
            // A node that lacks what was removed is as it should be.
            Optional<Problem> failure = onNodes(
                            living, change.preparation(), change.subject().array())
                    .filter(problem -> change.preparation() == Order.Swap.Step.PREPARE_INSTALL)
                    .or(() -> onNodes(living, Order.Swap.Step.COMMIT, new byte[0]));
            if (failure.isPresent()) {
                throw new ProblemException(
                        Headline.CANNOT_INSTALL.with("the DVM's components on a new node"),
                        failure.get().summary(),
                        "mend that node, or remove the component from the DVM");
            }
        }
        loop.execute(() -> joined.forEach(behind::remove));
    }

    /**
     * Returns the first failure.
     *
     * @param chosen gives the daemons, on the loop
     */
    private Optional<Problem> onNodes(Supplier<List<Integer>> chosen, Order.Swap.Step step, byte[] subject) {
        var sent = new CompletableFuture<Map<Integer, CompletableFuture<Optional<Problem>>>>();
        loop.execute(() -> {
            var answers = new TreeMap<Integer, CompletableFuture<Optional<Problem>>>();
            List<Integer> targets = chosen.get();
            for (int daemon : targets) {
                answers.put(daemon, new CompletableFuture<>());
                unanswered.computeIfAbsent(daemon, first -> new ArrayDeque<>()).add(answers.get(daemon));
            }
            var order = new Order.Swap(step, ByteBuffer.wrap(subject));
            if (targets.size() == daemons.living().size()) {
                daemons.broadcast(targets, order);
            } else {
                // A broadcast may reach all daemons.
                targets.forEach(daemon -> daemons.send(daemon, order));
            }
            sent.complete(answers);
        });
        if (!Workers.awaitAll(List.of(sent), PATIENCE)) {
            return Optional.of(new Problem(Headline.THIS_DVM_HAS_CLOSED.text(), "", ""));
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
