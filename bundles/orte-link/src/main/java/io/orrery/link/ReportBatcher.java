package io.orrery.link;

import io.orrery.protocol.Report;
import io.orrery.protocol.wire.ReportCodec;
import io.orrery.protocol.wire.Wire;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/**
 * Sends a node's reports in order, and packs those of ranks that start or end well. Otherwise the head would get two
 * messages for each rank of the job. Confined to the event loop.
 */
final class ReportBatcher {
    /** Several times what it takes to start a rank. */
    private static final Duration QUIET = Duration.ofMillis(5);

    private static final int MAX_REPORTS = 256;

    private final BiConsumer<Duration, Runnable> timers;
    private final Consumer<Wire.Payload> link;
    private final List<Wire.Report> held = new ArrayList<>();
    private long everHeld;
    private boolean watching;

    ReportBatcher(BiConsumer<Duration, Runnable> timers, Consumer<Wire.Payload> link) {
        this.timers = timers;
        this.link = link;
    }

    void send(Report report) {
        Wire.Payload payload = ReportCodec.encode(report);
        if (!mayWait(report)) {
            flush();
            link.accept(payload);
            return;
        }
        held.add(payload.getReport());
        everHeld++;
        if (held.size() == MAX_REPORTS) {
            flush();
        } else if (!watching) {
            flushWhenQuiet();
        }
    }

    private static boolean mayWait(Report report) {
        return report instanceof Report.Started
                || (report instanceof Report.Exited exit && exit.code() == 0 && exit.signal() == 0);
    }

    private void flushWhenQuiet() {
        watching = true;
        long before = everHeld;
        timers.accept(QUIET, () -> {
            watching = false;
            if (everHeld == before) {
                flush();
            } else {
                flushWhenQuiet();
            }
        });
    }

    private void flush() {
        if (!held.isEmpty()) {
            link.accept(Wire.Payload.newBuilder()
                    .setBatch(Wire.Payload.Reports.newBuilder().addAllReports(held))
                    .build());
            held.clear();
        }
    }
}
