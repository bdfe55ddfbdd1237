package io.orrery.node.wireup;

import io.orrery.api.Inspection;
import io.orrery.protocol.Report;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;

/** How far each of a job's ranks on this node has come with its wire-up. Confined to the event loop. */
final class RankProgress {
    private final int job;
    private final Consumer<Report> head;
    private final Runnable onFirstJoin;
    private final Map<Integer, Inspection.Progress> progress = new HashMap<>();
    private int joinedRanks;

    RankProgress(int job, Consumer<Report> head, Runnable onFirstJoin) {
        this.job = job;
        this.head = head;
        this.onFirstJoin = onFirstJoin;
    }

    Inspection.Progress of(int rank) {
        return progress.getOrDefault(rank, Inspection.Progress.NEVER_JOINED);
    }

    void set(int rank, Inspection.Progress next) {
        if (progress.isEmpty()) {
            onFirstJoin.run();
        }
        boolean waitedBefore = joinedRanks > 0;
        joinedRanks += (next == Inspection.Progress.JOINED ? 1 : 0)
                - (progress.put(rank, next) == Inspection.Progress.JOINED ? 1 : 0);
        if (waitedBefore != (joinedRanks > 0)) {
            head.accept(new Report.Waiting(job, joinedRanks > 0));
        }
    }

    /** A rank that is restarted begins anew. */
    void onStarting(int rank) {
        if (progress.containsKey(rank)) {
            set(rank, Inspection.Progress.NEVER_JOINED);
        }
    }
}
