package io.orrery.link;

import io.orrery.protocol.RankStacks;
import io.orrery.protocol.Report;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/**
 * Merges the stacks that reach a daemon at about the same time, from its own node and from its children, into one report
 * for its parent. It waits for nobody in particular, so a slow or lost node holds up no other. Confined to the event loop.
 */
final class StackMerger {
    private static final Duration WINDOW = Duration.ofMillis(250);

    private record Round(int job, int number) {}

    private final BiConsumer<Duration, Runnable> timers;
    private final Consumer<Report.StacksTaken> parent;
    private final Map<Round, RankStacks> held = new HashMap<>();

    StackMerger(BiConsumer<Duration, Runnable> timers, Consumer<Report.StacksTaken> parent) {
        this.timers = timers;
        this.parent = parent;
    }

    void add(Report.StacksTaken report) {
        held.computeIfAbsent(new Round(report.job(), report.round()), this::open)
                .addAll(report.stacks());
    }

    private RankStacks open(Round round) {
        var merged = new RankStacks();
        timers.accept(WINDOW, () -> {
            held.remove(round);
            parent.accept(new Report.StacksTaken(round.job(), round.number(), merged));
        });
        return merged;
    }
}
