package io.orrery.head.run;

import io.orrery.api.JobSpec;
import io.orrery.api.Stacks;
import io.orrery.head.job.Roster;
import io.orrery.head.job.StackTree;
import io.orrery.head.job.World;
import io.orrery.mca.Settings;
import io.orrery.protocol.Order;
import io.orrery.protocol.RankStacks;
import io.orrery.protocol.RankStacks.Stack;
import io.orrery.protocol.Report;
import io.orrery.support.JobGuard;
import io.orrery.support.Scheduler;
import io.orrery.wireup.JobMap;
import java.time.Duration;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Asks the nodes of one launch for the stacks of its ranks. Confined to the event loop. */
final class StackCollector {
    /** Beyond the nodes' own limit, for their clean-up and the way up the tree. */
    private static final Duration TRAVEL = Duration.ofSeconds(4);

    /** One asking. Those who come while it is under way share it, since a process can have only one tracer. */
    private static final class Round {
        final CompletableFuture<RankStacks> result = new CompletableFuture<>();
        final RankStacks stacks = new RankStacks();
        final BitSet awaited = new BitSet();
    }

    private final World world;
    private final Settings settings;
    private final Scheduler loop;
    private final Consumer<Order> toNodes;
    private int rounds;
    private @Nullable Round pending;

    StackCollector(World world, Settings settings, Scheduler loop, Consumer<Order> toNodes) {
        this.world = world;
        this.settings = settings;
        this.loop = loop;
        this.toNodes = toNodes;
    }

    private CompletableFuture<RankStacks> collect() {
        if (pending != null) {
            return pending.result;
        }
        var round = new Round();
        JobMap map = world.group().map();
        round.awaited.set(0, map.size());
        if (world.explainDelay().isPresent()) {
            settle(round, round.awaited, Stack.missing("not started"));
            return round.result;
        }
        pending = round;
        rounds++;
        loop.after(
                TRAVEL.plusSeconds(settings.get(RankStacks.SECONDS)),
                () -> settle(round, round.awaited, Stack.missing("the daemon does not answer")));
        Set<Integer> running = Set.copyOf(world.nodesRunning(JobSpec.ALL_RANKS));
        IntStream.range(0, map.nodes().size())
                .filter(node -> !running.contains(node))
                .forEach(this::onNodeDone);
        toNodes.accept(new Order.TakeStacks(world.id(), rounds));
        return round.result;
    }

    void onAnswer(Report.StacksTaken answer) {
        Round round = pending;
        if (round != null && answer.round() == rounds) {
            answer.stacks().groups().forEach((stack, ranks) -> settle(round, ranks, stack));
        }
    }

    /** Its ranks are gone. */
    void onNodeDone(int node) {
        if (pending != null) {
            var ranks = new BitSet();
            IntStream.of(world.group().map().ranksOn(node)).forEach(ranks::set);
            settle(pending, ranks, Stack.EXITED);
        }
    }

    /** The first word on a rank stands. */
    private void settle(Round round, BitSet ranks, Stack stack) {
        var news = (BitSet) ranks.clone();
        news.and(round.awaited);
        if (!news.isEmpty()) {
            round.stacks.add(stack, news);
            round.awaited.andNot(news);
            if (round.awaited.isEmpty()) {
                pending = null;
                round.result.complete(round.stacks);
            }
        }
    }

    /** Merges the stacks of a job's own ranks, and of those that it has spawned. */
    static void ofAll(List<StackCollector> collectors, Roster roster, JobGuard guard, Consumer<Stacks> then) {
        List<CompletableFuture<RankStacks>> parts =
                collectors.stream().map(StackCollector::collect).toList();
        var unused = CompletableFuture.allOf(parts.toArray(CompletableFuture<?>[]::new))
                .thenRun(() -> guard.defer(() -> {
                    var all = new RankStacks();
                    for (int i = 0; i < parts.size(); i++) {
                        int first = collectors.get(i).world.group().firstRank();
                        parts.get(i)
                                .join()
                                .groups()
                                .forEach((stack, ranks) -> all.add(
                                        stack,
                                        ranks.stream()
                                                .map(rank -> first + rank)
                                                .collect(BitSet::new, BitSet::set, BitSet::or)));
                    }
                    then.accept(StackTree.of(all, rank -> {
                        Roster.Group group = roster.groupOf(rank);
                        return group.map().nodes().get(group.map().nodeOf(group.ownRank(rank)));
                    }));
                }));
    }
}
