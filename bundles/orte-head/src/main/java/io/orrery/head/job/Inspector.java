package io.orrery.head.job;

import static java.util.Objects.requireNonNull;

import io.orrery.api.Inspection;
import io.orrery.api.JobSpec;
import io.orrery.head.JobNodes;
import io.orrery.linux.loop.EventLoop;
import io.orrery.protocol.Order;
import io.orrery.protocol.Report;
import io.orrery.wireup.Wait;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Asks the nodes of one launch what its ranks do. Confined to the event loop. */
public final class Inspector {
    private static final Duration PATIENCE = Duration.ofSeconds(2);

    private final EventLoop loop;
    private final JobNodes nodes;
    private final Endings endings;
    private final Map<Integer, Inspection.RankState> answers = new HashMap<>();
    private final List<Wait> waits = new ArrayList<>();
    private final BitSet silent = new BitSet();
    private @Nullable CompletableFuture<Inspection> pending;
    private EventLoop.@Nullable Timer deadline;

    Inspector(EventLoop loop, JobNodes nodes, Endings endings) {
        this.loop = loop;
        this.nodes = nodes;
        this.endings = endings;
    }

    /** Those who ask while an inspection is under way share it. */
    CompletableFuture<Inspection> inspect(int job) {
        if (pending != null) {
            return pending;
        }
        var inspection = new CompletableFuture<Inspection>();
        pending = inspection;
        deadline = loop.after(PATIENCE, this::conclude);
        nodes.runningWith(JobSpec.ALL_RANKS).forEach(silent::set);
        nodes.broadcast(new Order.Inspect(job));
        concludeIfAllHeard();
        return inspection;
    }

    void onAnswer(int node, Report.Inspected answer) {
        if (silent.get(node)) {
            answer.ranks().forEach(rank -> answers.put(rank.rank(), rank));
            waits.addAll(answer.waits());
            onNodeDone(node);
        }
    }

    /** No more is to be heard from it. */
    void onNodeDone(int node) {
        silent.clear(node);
        concludeIfAllHeard();
    }

    private void concludeIfAllHeard() {
        if (pending != null && silent.isEmpty()) {
            conclude();
        }
    }

    private void conclude() {
        requireNonNull(deadline).cancel();
        List<Inspection.RankState> ranks = IntStream.range(0, nodes.map.size())
                .mapToObj(rank -> answers.containsKey(rank) ? answers.get(rank) : endings.lastKnownOf(rank))
                .toList();
        var inspection = new Inspection(ranks, Explanation.of(ranks, waits));
        CompletableFuture<Inspection> asked = requireNonNull(pending);
        pending = null;
        answers.clear();
        waits.clear();
        silent.clear();
        asked.complete(inspection);
    }

    /** Inspects a job's own ranks, and those that it has spawned. */
    public static void ofAll(List<World> worlds, Consumer<Inspection> then) {
        List<CompletableFuture<Inspection>> parts =
                worlds.stream().map(World::inspect).toList();
        var unused = CompletableFuture.allOf(parts.toArray(CompletableFuture<?>[]::new))
                .thenRun(() -> {
                    var ranks = new ArrayList<Inspection.RankState>();
                    var text = new StringJoiner("\n");
                    for (int i = 0; i < worlds.size(); i++) {
                        Roster.Group group = worlds.get(i).group;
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
                });
    }
}
