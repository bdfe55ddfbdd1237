package io.orrery.dvm.report;

import io.orrery.api.EndReason;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** Counts every job that did not succeed, and keeps the first ones. */
final class Failures {
    static final int MAX_LISTED = 1000;

    /** This many of each reason are listed even beyond that, so that a mass of cancelled tasks cannot hide a crash. */
    static final int ALWAYS_LISTED = 50;

    /**
     * @param time on the page's axis
     * @param hosts empty if it never started
     */
    record Failure(String job, String title, long time, String hosts, EndReason reason, String what, String cause) {}

    private final Map<EndReason, Long> counts = new EnumMap<>(EndReason.class);
    private final List<Failure> listed = new ArrayList<>();
    private long total;
    private long unlisted;

    /** @param failure makes the one row for all these jobs. It is called only if the row will be listed. */
    void add(EndReason reason, long jobs, Supplier<Failure> failure) {
        if (counts.getOrDefault(reason, 0L) < ALWAYS_LISTED || listed.size() < MAX_LISTED) {
            listed.add(failure.get());
        } else {
            unlisted += jobs;
        }
        counts.merge(reason, jobs, Long::sum);
        total += jobs;
    }

    long unlisted() {
        return unlisted;
    }

    long total() {
        return total;
    }

    Map<EndReason, Long> countsByReason() {
        return counts;
    }

    List<Failure> listed() {
        return listed;
    }
}
