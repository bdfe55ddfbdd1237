package io.orrery.link;

import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.api.Inspection;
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

        assertThat(received).hasSize(201);
        assertThat(messages).isEqualTo(2);
    }

    @Property(seed = "1", tries = 200)
    void orderIsKeptFailuresNeverWaitAndNothingStaysHeld(@ForAll List<@IntRange(min = 0, max = 3) Integer> steps) {
        var sent = new ArrayList<Report>();
        received.clear();
        for (int step : steps) {
            if (step == 3) {
                Optional.ofNullable(timers.poll()).ifPresent(Runnable::run);
                continue;
            }
            sent.add(step == 2 ? new Report.Started(1, sent.size(), 7) : exit(sent.size(), step));
            batcher.send(sent.get(sent.size() - 1));
            if (step == 1) {
                assertThat(received).isEqualTo(sent);
            }
        }
        while (!timers.isEmpty()) {
            timers.remove().run();
        }
        assertThat(received).isEqualTo(sent);
    }
}
