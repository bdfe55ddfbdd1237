package io.orrery.node;

import io.orrery.api.Inspection;
import io.orrery.linux.process.ProcessGroups;
import io.orrery.mca.ValueType;
import io.orrery.mca.Variable;
import io.orrery.node.job.NodeServices;
import io.orrery.node.process.JobProcesses;
import io.orrery.node.stacks.NodeStacks;
import io.orrery.node.wireup.JobWireup;
import io.orrery.protocol.Launch;
import io.orrery.protocol.Mpir;
import io.orrery.protocol.RankStacks;
import io.orrery.protocol.Report;
import io.orrery.support.JobGuard;
import io.orrery.wireup.Wait;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Watches what a job's ranks on this node do and use, and notices a wire-up that waits long. Confined to the event
 * loop.
 */
final class JobMonitor {
    private static final Variable<Integer> HISTORY = Variable.of(
            "orte_stat_history_size",
            ValueType.intBetween(0, 10_000),
            1,
            "How many samples of each rank's CPU time and memory are kept for orrery ps. Above 1, one is taken each second");
    private static final Variable<Double> PATIENCE = Variable.of(
                    "orte_wireup_warning_time",
                    ValueType.DOUBLE,
                    30.0,
                    "Seconds that ranks wait in one step of the wire-up before a warning says for whom; 0 for never")
            .atLevel(3);
    static final List<Variable<?>> VARIABLES = List.of(HISTORY, PATIENCE, NodeStacks.TOOLS, RankStacks.SECONDS);

    private static final Duration PERIOD = Duration.ofSeconds(1);

    private final int job;
    private final Launch launch;
    private final NodeServices services;
    private final JobWireup wireup;
    private final JobProcesses processes;
    private final JobGuard guard;
    private final int historySize;
    /** Of the ranks that have started. */
    private final Map<Integer, Integer> pids = new HashMap<>();

    private final BitSet ended = new BitSet();
    private final Map<Integer, Deque<Inspection.Sample>> samples = new HashMap<>();
    /** How long each of the wire-up's waits has been seen. */
    private Map<String, Duration> waitedFor = Map.of();

    JobMonitor(
            int job, Launch launch, NodeServices services, JobWireup wireup, JobProcesses processes, JobGuard guard) {
        this.processes = processes;
        this.guard = guard;
        this.job = job;
        this.launch = launch;
        this.services = services;
        this.wireup = wireup;
        historySize = launch.settings().get(HISTORY);
    }

    void onStarted(int rank, int pid) {
        if (pids.isEmpty() && historySize > 1) {
            sampleRegularly();
        }
        pids.put(rank, pid);
        ended.clear(rank);
    }

    void onExited(int rank) {
        ended.set(rank);
    }

    private void sampleRegularly() {
        guard.after(PERIOD, () -> sample(activities -> sampleRegularly()));
    }

    /** Reads /proc off the loop, and passes on what each living rank does. */
    private void sample(Consumer<Map<Integer, ProcessGroups.Activity>> then) {
        var rankOfGroup = new HashMap<Integer, Integer>();
        pids.forEach((rank, pid) -> {
            if (!ended.get(rank)) {
                rankOfGroup.put(pid, rank);
            }
        });
        var byRank = new HashMap<Integer, ProcessGroups.Activity>();
        guard.offload(
                services.workers(),
                () -> processes
                        .survey(rankOfGroup.keySet())
                        .forEach((group, activity) -> byRank.put(rankOfGroup.get(group), activity)),
                () -> {
                    byRank.forEach(this::remember);
                    then.accept(byRank);
                });
    }

    private void remember(int rank, ProcessGroups.Activity activity) {
        Deque<Inspection.Sample> history = samples.computeIfAbsent(rank, first -> new ArrayDeque<>());
        history.add(new Inspection.Sample(
                Instant.now(), Duration.ofMillis(activity.cpuMillis()), activity.residentBytes()));
        if (history.size() > historySize) {
            history.remove();
        }
    }

    void inspect() {
        sample(activities -> {
            var ranks = new ArrayList<Inspection.RankState>();
            for (int rank : launch.map().ranksOn(launch.node())) {
                ranks.add(new Inspection.RankState(
                        rank,
                        launch.map().nodes().get(launch.node()),
                        pids.getOrDefault(rank, 0),
                        activityOf(rank, activities.get(rank)),
                        wireup.progressOf(rank),
                        List.copyOf(samples.getOrDefault(rank, new ArrayDeque<>()))));
            }
            services.head().accept(new Report.Inspected(job, ranks, pids.isEmpty() ? List.of() : waits()));
        });
    }

    void takeStacks(int round) {
        var stacks = new RankStacks();
        var living = new HashMap<Integer, Integer>();
        for (int rank : launch.map().ranksOn(launch.node())) {
            Integer pid = pids.get(rank);
            if (pid == null) {
                stacks.add(RankStacks.Stack.missing("not started"), rank);
            } else if (ended.get(rank)) {
                stacks.add(RankStacks.Stack.EXITED, rank);
            } else {
                living.put(rank, pid);
            }
        }
        guard.offload(
                services.workers(),
                () -> stacks.addAll(processes.stacksOf(living)),
                () -> services.head().accept(new Report.StacksTaken(job, round, stacks)));
    }

    private Inspection.Activity activityOf(int rank, ProcessGroups.@Nullable Activity activity) {
        if (activity == null) {
            return pids.containsKey(rank) ? Inspection.Activity.EXITED : Inspection.Activity.NOT_STARTED;
        }
        String states = activity.states().toUpperCase(Locale.ROOT);
        // A rank that is being held for a debugger is traced (t) for a moment, before it has been stopped for good.
        if ((Mpir.holdsRanks(launch) ? activity.states() : states).contains("T")) {
            return Inspection.Activity.STOPPED;
        }
        return states.contains("D")
                ? Inspection.Activity.UNINTERRUPTIBLE
                : states.contains("R") ? Inspection.Activity.RUNNING : Inspection.Activity.SLEEPING;
    }

    /** MPICH 5 meets its neighbours in shared memory, where no component sees it wait. */
    private List<Wait> waits() {
        List<Wait> waits = wireup.waits();
        var joined = new BitSet();
        var local = new BitSet();
        boolean anyAbsent = false;
        for (int rank : launch.map().ranksOn(launch.node())) {
            local.set(rank);
            joined.set(rank, wireup.progressOf(rank) == Inspection.Progress.JOINED);
            anyAbsent |= wireup.progressOf(rank) == Inspection.Progress.NEVER_JOINED;
        }
        return waits.isEmpty() && anyAbsent && !joined.isEmpty()
                ? List.of(new Wait("the start of the wire-up", local, joined))
                : waits;
    }

    /** From the first rank's joining on: reports, once, if the same thing is waited for too long. */
    void watchForStall() {
        double patience = launch.settings().get(PATIENCE);
        Duration period = patience < 4 ? PERIOD.dividedBy(10) : PERIOD;
        if (patience > 0) {
            guard.after(period, () -> {
                var waited = new HashMap<String, Duration>();
                waits().forEach(wait -> waited.put(
                        wait.what(),
                        waitedFor.getOrDefault(wait.what(), period.negated()).plus(period)));
                waitedFor = waited;
                if (waited.values().stream().anyMatch(time -> time.toMillis() / 1e3 >= patience)) {
                    services.head().accept(new Report.Stalled(job));
                } else {
                    watchForStall();
                }
            });
        }
    }
}
