package io.orrery.head.run;

import io.orrery.api.Inspection;
import io.orrery.api.JobSpec;
import io.orrery.head.job.Explanation;
import io.orrery.head.job.Roster;
import io.orrery.head.job.World;
import io.orrery.protocol.Order;
import io.orrery.protocol.Report;
import io.orrery.support.JobGuard;
import io.orrery.support.Scheduler;
import io.orrery.wireup.Wait;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Asks the nodes of one launch what its ranks do. Confined to the event loop. */
final class Inspector {
    private static final Duration PATIENCE = Duration.ofSeconds(2);

    /** One asking. Those who come while it is under way share it. */
    private static final class Round {
        final CompletableFuture<Inspection> result = new CompletableFuture<>();
        final Map<Integer, Inspection.RankState> answers = new HashMap<>();
        final List<Wait> waits = new ArrayList<>();
        final BitSet silent = new BitSet();
    }

    private final World world;
    private final Scheduler loop;
    private final Consumer<Order> toNodes;
    private @Nullable Round pending;

    Inspector(World world, Scheduler loop, Consumer<Order> toNodes) {
        this.world = world;
        this.loop = loop;
        this.toNodes = toNodes;
    }

    private CompletableFuture<Inspection> inspect() {
        if (pending != null) {
            return pending.result;
        }
        Optional<String> delay = world.explainDelay();
        if (delay.isPresent()) {
            return CompletableFuture.completedFuture(
                    new Inspection(ranks(Map.of(), Inspection.Activity.NOT_STARTED), delay.get()));
        }
        var round = new Round();
        pending = round;
        loop.after(PATIENCE, () -> conclude(round));
        world.nodesRunning(JobSpec.ALL_RANKS).forEach(round.silent::set);
        toNodes.accept(new Order.Inspect(world.id()));
        if (round.silent.isEmpty()) {
            conclude(round);
        }
        return round.result;
    }

    void onAnswer(int node, Report.Inspected answer) {
        Round round = pending;
        if (round != null && round.silent.get(node)) {
            answer.ranks().forEach(rank -> round.answers.put(rank.rank(), rank));
            round.waits.addAll(answer.waits());
            onNodeDone(node);
        }
    }

    /** No more is to be heard from it. */
    void onNodeDone(int node) {
        Round round = pending;
        if (round != null) {
            round.silent.clear(node);
            if (round.silent.isEmpty()) {
                conclude(round);
            }
        }
    }

    private void conclude(Round round) {
        if (!round.result.isDone()) {
            pending = null;
            List<Inspection.RankState> ranks = ranks(round.answers, Inspection.Activity.UNKNOWN);
            round.result.complete(new Inspection(ranks, Explanation.of(ranks, round.waits)));
        }
    }

    private List<Inspection.RankState> ranks(
            Map<Integer, Inspection.RankState> answers, Inspection.Activity otherwise) {
        return IntStream.range(0, world.group().map().size())
                .mapToObj(rank -> answers.containsKey(rank)
                        ? answers.get(rank)
                        : world.endings().lastKnownOf(rank, otherwise))
                .toList();
    }

    /** Inspects a job's own ranks, and those that it has spawned. */
    static void ofAll(List<Inspector> inspectors, JobGuard guard, Consumer<Inspection> then) {
        List<CompletableFuture<Inspection>> parts =
                inspectors.stream().map(Inspector::inspect).toList();
        var unused = CompletableFuture.allOf(parts.toArray(CompletableFuture<?>[]::new))
                .thenRun(() -> guard.defer(() -> {
                    var ranks = new ArrayList<Inspection.RankState>();
                    var text = new StringJoiner("\n");
                    for (int i = 0; i < parts.size(); i++) {
                        Roster.Group group = inspectors.get(i).world.group();
                        Inspection part = parts.get(i).join();
                        part.ranks()
                                .forEach(rank -> ranks.add(new Inspection.RankState(
                                        group.firstRank() + rank.rank(),
                                        rank.host(),
                                        rank.pid(),
                                        rank.activity(),
                                        rank.progress(),
                                        rank.samples())));
                        text.add((group.index() == 0 ? "" : "in the spawned job " + group.job() + ", ")
                                + part.explanation());
                    }
                    then.accept(new Inspection(ranks, text.toString()));
                }));
    }
}
