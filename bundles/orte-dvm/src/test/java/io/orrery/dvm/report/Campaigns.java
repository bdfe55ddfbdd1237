package io.orrery.dvm.report;

import io.orrery.api.EndReason;
import io.orrery.api.NodeStatus;
import io.orrery.base.Problem;
import java.io.StringWriter;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Makes up campaigns, and their pages. */
final class Campaigns {
    static final Instant BEGIN = Instant.parse("2026-03-01T08:00:00Z");

    private Campaigns() {}

    static Summary on(int nodes, int slots) {
        return new Summary(IntStream.range(0, nodes)
                .mapToObj(node -> new NodeStatus("n" + node, slots, 0, Optional.empty()))
                .toList());
    }

    /** Runs one-slot tasks in all slots, each as soon as one is free. They last from 1 to 60 s. */
    static Summary sweep(int nodes, int slots, int tasks, IntFunction<EndReason> reasonOfTask) {
        record Slot(long freeAt, String host, int task) {}
        Summary campaign = on(nodes, slots);
        var random = new Random(1);
        var queue = new PriorityQueue<Slot>(Comparator.comparingLong(Slot::freeAt));
        IntStream.range(0, nodes * slots).forEach(slot -> queue.add(new Slot(0, "n" + slot % nodes, -1)));
        for (int next = 0; !queue.isEmpty(); ) {
            Slot slot = queue.remove();
            campaign.advanceTo(BEGIN.plusMillis(slot.freeAt()));
            if (slot.task() >= 0) {
                EndReason reason = reasonOfTask.apply(slot.task());
                campaign.onEnded(new Summary.Ending(
                        "1[" + slot.task() + "]",
                        "sweep",
                        reason,
                        Optional.of(new Problem("task " + slot.task() + " ended by " + reason, "", "")),
                        Optional.empty()));
            }
            if (next < tasks) {
                campaign.onStarted("1[" + next + "]", "sweep", List.of(new Summary.Share(slot.host(), 1, next % 2)));
                queue.add(new Slot(slot.freeAt() + random.nextInt(1000, 60_000), slot.host(), next++));
            }
        }
        campaign.finish(BEGIN);
        return campaign;
    }

    static String pageOf(Summary campaign) throws Exception {
        var text = new StringWriter();
        new Page(new Markup(text), campaign).write("test", BEGIN.plusSeconds(86_400));
        return text.toString();
    }
}
