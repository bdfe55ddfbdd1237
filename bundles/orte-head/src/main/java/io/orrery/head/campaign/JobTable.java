package io.orrery.head.campaign;

import io.orrery.api.EndReason;
import io.orrery.api.Job;
import io.orrery.api.JobStatus;
import io.orrery.mca.Settings;
import io.orrery.mca.ValueType;
import io.orrery.mca.Variable;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The jobs that wait or run, the last that have ended, and all that have failed. Of the others it keeps one bit. Safe from any thread. */
public final class JobTable {
    public static final Variable<Integer> HISTORY = Variable.of(
                    "orte_job_history_size",
                    ValueType.intBetween(0, 1_000_000),
                    1000,
                    "How many ended jobs a virtual machine remembers in full; fewer, if those have over a million ranks. It never forgets a failure")
            .atLevel(3)
            .with(Variable.Flag.PER_DVM);

    private static final int MAX_REMEMBERED_RANKS = 1_000_000;

    private final int historySize;
    private final Map<Integer, LiveJob> live = new LinkedHashMap<>();
    /** In the order of their ending. */
    private final Map<Integer, EndedJob> recent = new LinkedHashMap<>();

    private final Map<Integer, EndedJob> olderFailures = new HashMap<>();
    private final BitSet olderSuccesses = new BitSet();
    private long rememberedRanks;
    private int lastId;

    /** How many numbers were used up before they last started over. */
    private int earlierIds;

    public JobTable(Settings settings) {
        historySize = settings.get(HISTORY);
    }

    int historySize() {
        return historySize;
    }

    /** Tasks, retries and spawns take numbers too, since the nodes know each launch by one. */
    public synchronized int nextId() {
        return ++lastId;
    }

    /** Forgets all jobs, which must have ended, so that the next is job 1 again. */
    public synchronized void startOver() {
        recent.clear();
        olderFailures.clear();
        olderSuccesses.clear();
        rememberedRanks = 0;
        earlierIds += lastId;
        lastId = 0;
    }

    /** The nodes never get an id twice, since a late message would then reach the wrong launch. */
    public synchronized int launchIdOf(int number) {
        return earlierIds + number;
    }

    synchronized void add(LiveJob job) {
        lastId = Math.max(lastId, job.id());
        live.put(job.id(), job);
    }

    synchronized void onEnded(EndedJob job) {
        lastId = Math.max(lastId, job.id());
        live.remove(job.id());
        recent.put(job.id(), job);
        rememberedRanks += job.status().size();
        for (Iterator<EndedJob> oldest = recent.values().iterator();
                recent.size() > historySize || (rememberedRanks > MAX_REMEMBERED_RANKS && recent.size() > 1);
                oldest.remove()) {
            EndedJob leaving = oldest.next();
            rememberedRanks -= leaving.status().size();
            if (leaving.why() == EndReason.SUCCEEDED) {
                olderSuccesses.set(leaving.id());
            } else {
                olderFailures.put(leaving.id(), leaving.abridged());
            }
        }
    }

    /** Takes a job from a journal that would leave the history at once. */
    synchronized void onSucceededLongAgo(int id) {
        lastId = Math.max(lastId, id);
        olderSuccesses.set(id);
    }

    public synchronized Optional<Job> find(int id) {
        LiveJob job = live.get(id);
        return Optional.ofNullable(job != null ? job.handle() : recent.getOrDefault(id, olderFailures.get(id)));
    }

    /** As {@link #find}, with a stand-in for one that succeeded long ago. */
    synchronized Optional<Job> recall(int id) {
        return id > 0 && olderSuccesses.get(id) ? Optional.of(EndedJob.forgotten(id)) : find(id);
    }

    public Optional<EndReason> reasonOf(int id) {
        return recall(id).flatMap(Job::reason);
    }

    synchronized @Nullable LiveJob live(int id) {
        return live.get(id);
    }

    synchronized List<LiveJob> live() {
        return List.copyOf(live.values());
    }

    synchronized int liveCount() {
        return live.size();
    }

    public synchronized List<JobStatus> statuses() {
        var statuses = new ArrayList<JobStatus>();
        olderFailures.values().forEach(job -> statuses.add(job.status()));
        recent.values().forEach(job -> statuses.add(job.status()));
        live.values().forEach(job -> statuses.add(job.handle().status()));
        statuses.sort(Comparator.comparingInt(JobStatus::id));
        return statuses;
    }
}
