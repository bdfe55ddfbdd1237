package io.orrery.link;

import io.orrery.protocol.Numbers;
import io.orrery.protocol.Report;
import io.orrery.protocol.wire.ReportCodec;
import io.orrery.protocol.wire.Wire;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Sends a node's reports, and sums up those of ranks that start or end well, so that the head's work grows with nodes and not with ranks. Nothing overtakes
 * a rank's start, and only other starts overtake its exit. Confined to the event loop.
 */
final class ReportBatcher {
    /** The head may be waiting for the last start, so they go when none has come for several times what one takes. */
    private static final Duration QUIET = Duration.ofMillis(5);

    /** Nothing is held for longer. The last exit does not wait for this, since {@link Report.Drained} follows it. */
    private static final Duration LONGEST_DELAY = Duration.ofMillis(100);

    private final BiConsumer<Duration, Runnable> timers;
    private final Consumer<Wire.Payload> link;

    /** By job. */
    private final Map<Integer, List<Report.Started>> starts = new LinkedHashMap<>();

    /** By job, and by how the ranks have ended. */
    private final Map<List<Object>, List<Report.Exited>> exits = new LinkedHashMap<>();

    private long startsEver;
    private boolean awaitsQuiet;
    private boolean awaitsDeadline;

    ReportBatcher(BiConsumer<Duration, Runnable> timers, Consumer<Wire.Payload> link) {
        this.timers = timers;
        this.link = link;
    }

    void send(Report report) {
        if (report instanceof Report.Started start) {
            starts.computeIfAbsent(start.job(), first -> new ArrayList<>()).add(start);
            startsEver++;
            flushWhenQuiet();
            flushAtDeadline();
        } else if (report instanceof Report.Exited exit && exit.isClean()) {
            exits.computeIfAbsent(List.of(exit.job(), exit.progress(), exit.fences()), first -> new ArrayList<>())
                    .add(exit);
            flushAtDeadline();
        } else {
            flush();
            link.accept(ReportCodec.encode(report));
        }
    }

    private void flushWhenQuiet() {
        if (!awaitsQuiet && !starts.isEmpty()) {
            awaitsQuiet = true;
            long before = startsEver;
            timers.accept(QUIET, () -> {
                awaitsQuiet = false;
                if (startsEver == before) {
                    flush();
                }
                flushWhenQuiet();
            });
        }
    }

    private void flushAtDeadline() {
        if (!awaitsDeadline) {
            awaitsDeadline = true;
            timers.accept(LONGEST_DELAY, () -> {
                awaitsDeadline = false;
                flush();
            });
        }
    }

    private void flush() {
        if (starts.isEmpty() && exits.isEmpty()) {
            return;
        }
        var sums = new ArrayList<Report>();
        starts.forEach((job, each) -> sums.add(
                new Report.Started(job, joined(each, Report.Started::ranks), joined(each, Report.Started::pids))));
        exits.forEach((way, each) -> sums.add(each.get(0).withRanks(joined(each, Report.Exited::ranks))));
        starts.clear();
        exits.clear();
        Wire.Payload.Reports.Builder batch = Wire.Payload.Reports.newBuilder();
        sums.forEach(sum -> batch.addReports(ReportCodec.encode(sum).getReport()));
        link.accept(Wire.Payload.newBuilder().setBatch(batch).build());
    }

    private static <R> Numbers joined(List<R> each, Function<R, Numbers> part) {
        var all = new ArrayList<Integer>();
        each.forEach(report -> part.apply(report).forEach(all::add));
        return Numbers.of(all.size(), all::get);
    }
}
