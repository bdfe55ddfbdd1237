package io.orrery.link;

import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.protocol.RankStacks;
import io.orrery.protocol.Report;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class StackMergerTest {
    private static Report.StacksTaken report(int job, int... ranks) {
        var stacks = new RankStacks();
        IntStream.of(ranks).forEach(rank -> stacks.add(RankStacks.Stack.of(List.of("main")), rank));
        return new Report.StacksTaken(job, 1, stacks);
    }

    @Test
    void whatArrivesTogetherGoesUpAsOneAndAStragglerFollows() {
        var timers = new ArrayDeque<Runnable>();
        var sent = new ArrayList<Report>();
        var merger = new StackMerger((delay, task) -> timers.add(task), sent::add);
        List.of(report(1, 0), report(2, 0), report(1, 1, 2)).forEach(merger::add);
        timers.remove().run();
        timers.remove().run();
        merger.add(report(1, 3));
        timers.remove().run();
        assertThat(sent).containsExactly(report(1, 0, 1, 2), report(2, 0), report(1, 3));
    }
}
