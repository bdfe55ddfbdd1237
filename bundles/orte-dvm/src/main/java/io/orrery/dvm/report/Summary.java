package io.orrery.dvm.report;

import io.orrery.api.EndReason;
import io.orrery.api.NodeStatus;
import io.orrery.base.Problem;
import io.orrery.support.NodeList;
import io.orrery.support.json.JsonObject;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;

/**
 * All that the page shows, summed up from events in their order. Its size grows with the jobs that run at one time, and
 * not with those that have run.
 *
 * <p>Its times are microseconds on the page's axis, which starts at the first event and leaves out the time for which
 * the DVM was down.
 */
final class Summary {
    static final int MAX_TITLE_CHARACTERS = 160;
    private static final int MAX_PROBLEM_CHARACTERS = 500;

    /** What a run holds of one node. */
    record Share(String host, int slots, int gpus) {}

    /** @param runTime for how long it held its slots, if that is known; its end may be recorded later */
    record Ending(String job, String title, EndReason reason, Optional<Problem> problem, Optional<Duration> runTime) {}

    private record Started(String title, long time, List<Share> shares) {}

    private final NodeRows nodes;
    private final Utilization slots = new Utilization();
    private final Utilization gpus = new Utilization();
    private final Failures failures = new Failures();
    private final Failures retries = new Failures();
    private final Map<String, Started> running = new LinkedHashMap<>();
    private final SortedSet<Long> restarts = new TreeSet<>();
    private Optional<Instant> first = Optional.empty();
    private Instant latest = Instant.EPOCH;
    private long now;
    private long succeeded;
    private long cutOff;
    private long stillRunning;
    private long waiting;
    private boolean lacksEarlierEvents;

    Summary(List<NodeStatus> nodes) {
        this.nodes = new NodeRows(nodes);
    }

    /** Moves on to the time of an event. If the clock was set back, the axis stands still for that step. */
    void advanceTo(Instant time) {
        if (first.isEmpty()) {
            first = Optional.of(time);
        } else {
            now += Math.max(0, micros(time) - micros(latest));
        }
        latest = time;
    }

    private static long micros(Instant time) {
        return TimeUnit.SECONDS.toMicros(time.getEpochSecond()) + TimeUnit.NANOSECONDS.toMicros(time.getNano());
    }

    void onStarted(String job, String title, List<Share> shares) {
        running.put(job, new Started(Formats.cut(title, MAX_TITLE_CHARACTERS), now, shares));
    }

    boolean isRunning(String job) {
        return running.containsKey(job);
    }

    void onEnded(Ending ending) {
        if (ending.reason() == EndReason.SUCCEEDED) {
            succeeded++;
            endRun(ending.job(), ending.runTime(), Outcome.SUCCEEDED, Outcome.SUCCEEDED.meaning);
        } else {
            fail(failures, ending);
        }
    }

    void onSucceededUnseen(long jobs) {
        succeeded += jobs;
    }

    void onWaiting(long jobs) {
        waiting += jobs;
    }

    void onEarlierEventsLost() {
        lacksEarlierEvents = true;
    }

    /** An array has ended before this many of its tasks could start. Each counts as a failure, and one row lists them all. */
    void onDropped(String array, String title, EndReason reason, long tasks) {
        String what = "the array ended without " + Formats.count(tasks) + " of its tasks";
        failures.add(reason, tasks, () -> new Failures.Failure(array, title, now, "", reason, what, ""));
    }

    /** An attempt has failed, and the job will run again. */
    void onRetrying(Ending ending) {
        fail(retries, ending);
    }

    private void fail(Failures list, Ending ending) {
        EndReason reason = ending.reason();
        String what = Formats.cut(ending.problem().map(Problem::what).orElse(""), MAX_PROBLEM_CHARACTERS);
        List<Share> shares = endRun(
                ending.job(),
                ending.runTime(),
                reason == EndReason.CANCELLED ? Outcome.STOPPED : Outcome.FAILED,
                what.isEmpty() ? JsonObject.word(reason) : Formats.cut(what, MAX_TITLE_CHARACTERS));
        list.add(
                reason,
                1,
                () -> new Failures.Failure(
                        ending.job(),
                        Formats.cut(ending.title(), MAX_TITLE_CHARACTERS),
                        now,
                        NodeList.abridge(shares.stream().map(Share::host).toList()),
                        reason,
                        what,
                        Formats.cut(ending.problem().map(Problem::cause).orElse(""), MAX_PROBLEM_CHARACTERS)));
    }

    /** The DVM has been started again. Nobody saw its runs end, so they end at the last event before that. */
    void onResumed(Instant time) {
        cutOff += endAllRuns(Outcome.STOPPED, "cut off by a restart of the DVM");
        if (first.isPresent()) {
            restarts.add(now);
        }
        latest = time;
    }

    /** Call it after the last event. The axis goes on to this time only if something still runs. */
    void finish(Instant time) {
        if (!running.isEmpty()) {
            advanceTo(time);
        }
        stillRunning = endAllRuns(Outcome.RUNNING, Outcome.RUNNING.meaning);
    }

    private int endAllRuns(Outcome outcome, String ending) {
        List<String> jobs = List.copyOf(running.keySet());
        jobs.forEach(job -> endRun(job, Optional.empty(), outcome, ending));
        return jobs.size();
    }

    /** Returns what the job held; nothing if it never started. */
    private List<Share> endRun(String job, Optional<Duration> runTime, Outcome outcome, String ending) {
        Started started = running.remove(job);
        if (started == null) {
            return List.of();
        }
        // A run that took no time would leave no trace.
        now = Math.max(now, started.time() + 1);
        long end = runTime.map(time -> started.time() + Math.max(1, TimeUnit.MICROSECONDS.convert(time)))
                .orElse(now);
        var run = new Run(job, started.title(), started.time(), Math.min(end, now), outcome, ending);
        for (Share share : started.shares()) {
            nodes.add(run, share.host(), share.slots());
        }
        slots.add(run, started.shares().stream().mapToInt(Share::slots).sum());
        gpus.add(run, started.shares().stream().mapToInt(Share::gpus).sum());
        return started.shares();
    }

    /** Returns the time of the first event, if there was one. */
    Optional<Instant> begin() {
        return first;
    }

    /** Returns the length of the axis. */
    long span() {
        return Math.max(1, now);
    }

    Set<Long> restarts() {
        return restarts;
    }

    NodeRows nodes() {
        return nodes;
    }

    Utilization slots() {
        return slots;
    }

    Utilization gpus() {
        return gpus;
    }

    Failures failures() {
        return failures;
    }

    Failures retries() {
        return retries;
    }

    long succeeded() {
        return succeeded;
    }

    long cutOff() {
        return cutOff;
    }

    long stillRunning() {
        return stillRunning;
    }

    long waiting() {
        return waiting;
    }

    boolean lacksEarlierEvents() {
        return lacksEarlierEvents;
    }
}
