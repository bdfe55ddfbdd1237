package io.orrery.head.dvm;

import io.orrery.api.Job;
import io.orrery.api.JobStatus;
import io.orrery.head.run.EndedJob;
import io.orrery.head.run.JobRunner;
import io.orrery.mca.Settings;
import io.orrery.mca.ValueType;
import io.orrery.mca.Variable;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The jobs that wait or run, and the last that have ended. Safe from any thread. */
public final class JobTable {
    public static final Variable<Integer> HISTORY = Variable.of(
                    "orte_job_history_size",
                    ValueType.intBetween(0, 1_000_000),
                    1000,
                    "How many ended jobs a virtual machine remembers; fewer, if those have over a million ranks")
            .atLevel(3)
            .with(Variable.Flag.PER_DVM);
    private static final int MAX_REMEMBERED_RANKS = 1_000_000;

    private final int historySize;
    private final Map<Integer, JobRunner> live = new LinkedHashMap<>();
    /** In the order of their ending. */
    private final Map<Integer, EndedJob> ended = new LinkedHashMap<>();

    private long rememberedRanks;
    private int lastId;

    JobTable(Settings settings) {
        historySize = settings.get(HISTORY);
    }

    synchronized int nextId() {
        return ++lastId;
    }

    synchronized void add(JobRunner job) {
        live.put(job.id(), job);
    }

    synchronized void onEnded(JobStatus status) {
        JobRunner job = live.remove(status.id());
        ended.put(
                status.id(),
                new EndedJob(status, job == null ? List.of() : job.handle().components()));
        rememberedRanks += status.size();
        for (Iterator<EndedJob> oldest = ended.values().iterator();
                ended.size() > historySize || (rememberedRanks > MAX_REMEMBERED_RANKS && ended.size() > 1);
                oldest.remove()) {
            rememberedRanks -= oldest.next().status().size();
        }
    }

    synchronized Optional<Job> find(int id) {
        return Optional.ofNullable(live.containsKey(id) ? live.get(id).handle() : ended.get(id));
    }

    public synchronized List<JobRunner> live() {
        return List.copyOf(live.values());
    }

    synchronized List<JobStatus> statuses() {
        return Stream.<Job>concat(
                        ended.values().stream(), live.values().stream().map(JobRunner::handle))
                .map(Job::status)
                .sorted(Comparator.comparingInt(JobStatus::id))
                .toList();
    }
}
