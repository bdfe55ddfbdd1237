package io.orrery.link;

import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.api.Inspection;
import io.orrery.protocol.Numbers;
import io.orrery.protocol.Report;
import io.orrery.protocol.wire.ReportCodec;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class ReportBatcherTest {
    private final Queue<Runnable> timers = new ArrayDeque<>();
    private final List<Report> received = new ArrayList<>();
    private int messages;
    private final ReportBatcher batcher = new ReportBatcher((delay, task) -> timers.add(task), payload -> {
        messages++;
        ReportCodec.reportsIn(payload).forEach(report -> received.add(ReportCodec.decode(report)));
    });

    private static Report exit(int rank, int code) {
        return new Report.Exited(1, rank, code, 0, Inspection.Progress.FINALIZED, 1);
    }

    @Test
    void aNodeOfManyRanksSendsTwoMessages() {
        IntStream.range(0, 100).forEach(rank -> batcher.send(new Report.Started(1, rank, 500 + rank)));
        IntStream.range(0, 100).forEach(rank -> batcher.send(exit(rank, 0)));
        batcher.send(new Report.Drained(1));

        assertThat(received)
                .containsExactly(
                        new Report.Started(1, Numbers.of(100, rank -> rank), Numbers.of(100, rank -> 500 + rank)),
                        new Report.Exited(1, Numbers.of(100, rank -> rank), 0, 0, Inspection.Progress.FINALIZED, 1),
                        new Report.Drained(1));
        assertThat(messages).isEqualTo(2);
    }

    @Property(seed = "1", tries = 200)
    void failuresNeverWaitNothingOvertakesAStartAndNothingStaysHeld(
            @ForAll List<@IntRange(min = 0, max = 5) Integer> steps) {
        var sent = new ArrayList<Report>();
        received.clear();
        for (int step : steps) {
            int rank = sent.size();
            int job = rank % 3;
            if (step == 5) {
                Optional.ofNullable(timers.poll()).ifPresent(Runnable::run);
                continue;
            }
            sent.add(new Report.Started(job, rank, 500 + rank));
            if (step < 4) {
                sent.add(new Report.Exited(
                        job,
                        rank,
                        step / 3,
                        0,
                        List.of(Inspection.Progress.values()).get(step % 3),
                        rank % 2));
            }
            sent.subList(rank, sent.size()).forEach(batcher::send);
            if (sent.get(sent.size() - 1) instanceof Report.Exited exit && !exit.isClean()) {
                assertThat(received).endsWith(exit);
                assertThat(oneByOne()).hasSameSizeAs(sent);
            }
        }
        while (!timers.isEmpty()) {
            timers.remove().run();
        }
        List<Report> arrived = oneByOne();
        assertThat(arrived).containsExactlyInAnyOrderElementsOf(sent);
        for (int i = 0; i < sent.size(); i++) {
            if (sent.get(i) instanceof Report.Exited) {
                assertThat(arrived).containsSubsequence(sent.get(i - 1), sent.get(i));
            }
        }
    }

    private List<Report> oneByOne() {
        var each = new ArrayList<Report>();
        for (Report report : received) {
            if (report instanceof Report.Exited exit) {
                exit.ranks().forEach(rank -> each.add(exit.withRanks(Numbers.of(rank))));
            } else if (report instanceof Report.Started start) {
                IntStream.range(0, start.ranks().size())
                        .forEach(i -> each.add(new Report.Started(
                                start.job(), start.ranks().get(i), start.pids().get(i))));
            }
        }
        return each;
    }
}
