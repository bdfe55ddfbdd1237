package io.orrery.head.campaign;

import io.orrery.api.ArrayStatus;
import io.orrery.api.JobSpec;
import io.orrery.head.journal.Ending;
import io.orrery.head.journal.JournalReader;
import io.orrery.head.journal.StoredJob;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;

/** Collects what a journal holds, until a campaign goes on from it. The jobs that have ended go to the table. */
public final class Resumption implements JournalReader.Receiver {
    private record Finished(StoredJob job, Ending ending) {}

    final Map<String, Integer> keys = new HashMap<>();
    final List<StoredJob> unfinished = new ArrayList<>();
    private final JobTable table;
    /** The last that have ended. Of an earlier one that succeeded, not even the description is read. */
    private final Queue<Finished> recent = new ArrayDeque<>();

    private boolean isEmpty = true;

    public Resumption(JobTable table) {
        this.table = table;
    }

    @Override
    public void onEnded(StoredJob job, Ending ending) {
        note(job);
        recent.add(new Finished(job, ending));
        if (recent.size() > table.historySize()) {
            Finished oldest = recent.remove();
            if (oldest.ending().outcome().succeeded()) {
                table.onSucceededLongAgo(oldest.job().id());
            } else {
                remember(oldest.job(), oldest.ending());
            }
        }
    }

    @Override
    public void onUnfinished(StoredJob job) {
        note(job);
        unfinished.add(job);
    }

    private void note(StoredJob job) {
        isEmpty = false;
        job.key().ifPresent(key -> keys.put(key, job.id()));
    }

    public boolean isEmpty() {
        return isEmpty;
    }

    void rememberRecent() {
        for (Finished last = recent.poll(); last != null; last = recent.poll()) {
            remember(last.job(), last.ending());
        }
    }

    void remember(StoredJob job, Ending ending) {
        JobSpec spec = job.spec();
        Optional<ArrayStatus> tasks =
                spec.array().map(array -> new Tally(array, job.endedTasks().cardinality(), job.failures()).status());
        table.onEnded(EndedJob.of(job.id(), job.submitted(), spec, ending, tasks, List.of()));
    }
}
