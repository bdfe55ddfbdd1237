package io.orrery.head.job;

import io.orrery.api.EndReason;
import io.orrery.api.Inspection;
import io.orrery.api.JobEvent;
import io.orrery.api.JobResult;
import io.orrery.base.Problem;
import io.orrery.headline.Headline;
import io.orrery.linux.Signals;
import io.orrery.mca.Settings;
import io.orrery.mca.Variable;
import io.orrery.protocol.ExitStatus;
import io.orrery.protocol.FaultTolerance;
import io.orrery.protocol.Recovery;
import io.orrery.protocol.Report;
import io.orrery.support.Ranges;
import io.orrery.wireup.JobMap;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Decides how a job ends, without I/O. The first failure decides the status, and later ones change nothing. */
public final class Endings {
    public static final Variable<Boolean> ALLOW_EXIT_WITHOUT_SYNC = Variable.flag(
            "orte_allowed_exit_without_sync",
            "Let a rank exit 0 without finalizing, or without joining peers that wait for it");

    /** @param mustJoin whether another job waits for these ranks to join */
    public record Rules(boolean allowExitWithoutSync, Recovery recovery, FaultTolerance tolerance, boolean mustJoin) {
        public static Rules of(Settings settings, boolean mustJoin) {
            return new Rules(
                    settings.get(ALLOW_EXIT_WITHOUT_SYNC),
                    Recovery.of(settings),
                    FaultTolerance.of(settings),
                    mustJoin);
        }
    }

    private final Roster.Group group;
    private final JobMap map;
    private final Rules rules;
    private final Map<Integer, Integer> restarts = new HashMap<>();
    /** The ranks whose non-zero exit did not end the job. */
    private final BitSet tolerated = new BitSet();

    private final RankTable ranks;
    private final BitSet waitingNodes = new BitSet();
    private int firstAbsentee = -1;

    /** Of the ranks that exited 0, the one that took part in the fewest fences. */
    private Report.@Nullable Exited firstToLeave;

    private int stuckFence;

    /** The nodes on which some rank has joined. */
    private final BitSet joinedNodes = new BitSet();

    /** In a job that survives deaths, the ranks that have ended in any way, and those of them that have died. */
    private final BitSet gone = new BitSet();

    private final BitSet dead = new BitSet();

    /** The ranks that the job itself has had killed or terminated. */
    private final BitSet dismissed = new BitSet();

    /** Whether the job that spawned these ranks is still blocked until they connect to it. */
    private boolean awaited;

    Endings(Roster.Group group, RankTable ranks, Rules rules) {
        this.ranks = ranks;
        this.group = group;
        this.map = group.map();
        this.rules = rules;
        awaited = rules.mustJoin() && rules.tolerance() == FaultTolerance.ULFM;
    }

    /** Returns 0 until the rank has started. */
    public int pidOf(int rank) {
        return ranks.pidOf(rank);
    }

    JobEvent.RankRestarting onRestarting(Report.Restarting restart) {
        return new JobEvent.RankRestarting(
                ranks.ending(restart.rank(), restart.code(), restart.signal()),
                restarts.merge(restart.rank(), 1, Integer::sum));
    }

    String describe(Report.Restarting restart) {
        int limit = rules.recovery().maxRestarts();
        return who(restart.rank()) + how(restart.code(), restart.signal()) + "; restart " + restarts.get(restart.rank())
                + (limit == Integer.MAX_VALUE ? "" : " of " + limit);
    }

    private static String how(int code, int signal) {
        return signal != 0 ? "died of " + Signals.describe(signal) : "exited with status " + code;
    }

    /** Judges an exit that the table has taken. */
    Optional<Verdict> onExited(Report.Exited exit) {
        int rank = exit.rank();
        if (rules.tolerance().isOn()) {
            return onExitAmongSurvivors(exit);
        }
        if (dismissed.get(rank) && (exit.signal() == Signals.KILL || exit.signal() == Signals.TERM)) {
            return rules.allowExitWithoutSync() ? Optional.empty() : onLeft(exit);
        }
        boolean covered = rules.recovery().covers(exit.code(), exit.signal());
        boolean wiredUp = Recovery.isWiredUp(exit.progress(), map.size());
        if (exit.signal() != 0 || (exit.code() != 0 && (rules.recovery().abortOnNonZero() || (covered && wiredUp)))) {
            String cause = !covered
                    ? ""
                    : wiredUp
                            ? "it cannot be restarted: its peers have wired up with it, and would go on using the dead process's addresses"
                            : "its restarts are used up: --max-restarts is "
                                    + rules.recovery().maxRestarts();
            String remedy = exit.signal() == Signals.KILL
                    ? "if nobody killed it, check whether the node ran out of memory"
                    : "";
            return failure(
                    exit.signal() != 0 ? ExitStatus.ofSignal(exit.signal()) : exit.code(),
                    rank,
                    how(exit.code(), exit.signal()),
                    cause,
                    remedy);
        }
        tolerated.set(rank, exit.code() != 0);
        if (rules.allowExitWithoutSync()) {
            return Optional.empty();
        }
        if (exit.progress() == Inspection.Progress.JOINED && exit.code() == 0) {
            return failure(
                    ExitStatus.FAILED,
                    rank,
                    "exited without finalizing",
                    "it joined its peers, and left while they may still wait for it",
                    "call MPI_Finalize before exiting");
        }
        return onLeft(exit);
    }

    /** Takes an exit that is a failure only if other ranks come to wait for this one. */
    private Optional<Verdict> onLeft(Report.Exited exit) {
        if (exit.progress() == Inspection.Progress.NEVER_JOINED && firstAbsentee < 0) {
            firstAbsentee = exit.rank();
        }
        if (firstToLeave == null || exit.fences() < firstToLeave.fences()) {
            firstToLeave = exit;
        }
        return checkAbsentee();
    }

    /** Only a death that would leave others waiting for ever ends the job: no MPI library notices one while it starts. */
    private Optional<Verdict> onExitAmongSurvivors(Report.Exited exit) {
        int rank = exit.rank();
        boolean died = exit.signal() != 0 || exit.progress() == Inspection.Progress.JOINED;
        exit.ranks().forEach(gone::set);
        dead.set(rank, died);
        tolerated.set(rank, statusOf(rank) != 0 && (!died || rules.tolerance() == FaultTolerance.HYDRA));
        if (died && awaited) {
            return failure(
                    Math.max(ExitStatus.FAILED, statusOf(rank)),
                    rank,
                    howOf(rank),
                    "it had not connected to the job that spawned it, which would wait for it for ever",
                    "");
        }
        if (exit.progress() == Inspection.Progress.NEVER_JOINED && firstAbsentee < 0 && !rules.allowExitWithoutSync()) {
            firstAbsentee = rank;
        }
        return checkAbsentee();
    }

    /** Returns whether the job can go on without a node's ranks. */
    boolean survivesLossOf(int node) {
        return rules.tolerance() == FaultTolerance.ULFM && joinedNodes.get(node) && !awaited;
    }

    /** Returns the ranks that have died with a node. */
    BitSet onLost(int node) {
        var lost = new BitSet();
        IntStream.of(map.ranksOn(node)).forEach(lost::set);
        lost.andNot(gone);
        gone.or(lost);
        dead.or(lost);
        return lost;
    }

    /** In Open MPI a spawned job publishes a name for its parent, and then looks up the parent's. After that, either notices a death. */
    public void onNameFound() {
        awaited = false;
    }

    public void onDismissed(BitSet ranks) {
        dismissed.or(ranks);
    }

    boolean isAwaited() {
        return awaited;
    }

    /** Returns whether fences go on without this rank. */
    public boolean hasGone(int rank) {
        return gone.get(rank);
    }

    /** Returns the ranks that the job has survived. */
    public BitSet dead() {
        return (BitSet) dead.clone();
    }

    boolean hasDead() {
        return !dead.isEmpty();
    }

    String describeDeath(int rank) {
        return who(rank) + howOf(rank) + (endingOf(rank).signal() == 0 ? " without finalizing" : "");
    }

    /** Returns a verdict if all ranks have died. One that exits 0 without finalizing may only have seen MPI_Finalize fail. */
    Optional<Verdict> ofNoSurvivor() {
        if (dead.cardinality() < map.size() || ranks.endedRanks().anyMatch(rank -> statusOf(rank) == 0)) {
            return Optional.empty();
        }
        int rank = ranks.endedRanks().findFirst().orElse(-1);
        if (rank < 0) {
            return Optional.of(Verdict.failed(
                    EndReason.NODE_LOST, new Problem(who(0) + "was lost with its node", "no rank has survived", "")));
        }

        return failure(statusOf(rank), rank, howOf(rank), "no rank has survived", "");
    }

    private int statusOf(int rank) {
        JobResult.RankEnding ending = endingOf(rank);
        return ending.signal() != 0 ? ExitStatus.ofSignal(ending.signal()) : ending.exitCode();
    }

    private String howOf(int rank) {
        return how(endingOf(rank).exitCode(), endingOf(rank).signal());
    }

    Optional<Verdict> onStuck(int fence) {
        stuckFence = Math.max(stuckFence, fence);
        return checkAbsentee();
    }

    Optional<Verdict> onWaiting(int node, boolean waiting) {
        waitingNodes.set(node, waiting);
        joinedNodes.set(node);
        return checkAbsentee();
    }

    Optional<Verdict> onAborted(Report.Aborted abort) {
        String what = Headline.RANK_ABORTED.with(nameOf(abort.rank()), processOf(abort.rank()), abort.status());
        return Optional.of(Verdict.of(
                EndReason.ABORT, ExitStatus.ofAbort(abort.status()), new Problem(what, abort.message(), "")));
    }

    private JobResult.RankEnding endingOf(int rank) {
        return ranks.endingOf(rank);
    }

    List<JobResult.RankEnding> all() {
        return ranks.endings();
    }

    /** Returns what stands for the non-zero exits that did not end the job: the status of the lowest such rank, or by Hydra's rules the OR of all. */
    public Optional<Verdict> ofTolerated() {
        int lowest = tolerated.nextSetBit(0);
        return lowest < 0
                ? Optional.empty()
                : failure(
                        rules.tolerance() == FaultTolerance.HYDRA
                                ? tolerated.stream().map(this::statusOf).reduce(0, (a, b) -> a | b)
                                : statusOf(lowest),
                        lowest,
                        howOf(lowest),
                        tolerated.cardinality() + " of " + map.size() + " exited with a status other than 0: "
                                + Ranges.ofRanks(tolerated),
                        "");
    }

    /** Returns what is known of a rank without asking its node. */
    public Inspection.RankState lastKnownOf(int rank, Inspection.Activity unlessExited) {
        Optional<Report.Exited> exit = ranks.exitOf(rank);
        return new Inspection.RankState(
                rank,
                ranks.hostOf(rank),
                pidOf(rank),
                exit.isPresent() ? Inspection.Activity.EXITED : unlessExited,
                exit.map(Report.Exited::progress).orElse(Inspection.Progress.NEVER_JOINED),
                List.of());
    }

    private Optional<Verdict> checkAbsentee() {
        if (firstAbsentee < 0 && firstToLeave != null && firstToLeave.fences() < stuckFence) {
            return failure(
                    ExitStatus.FAILED,
                    firstToLeave.rank(),
                    "exited before a fence that its peers wait in",
                    "it can never complete",
                    "make every rank call the same fences");
        }
        if (firstAbsentee < 0 || (waitingNodes.isEmpty() && !rules.mustJoin())) {
            return Optional.empty();
        }
        if (endingOf(firstAbsentee).signal() != 0) {
            return failure(
                    statusOf(firstAbsentee),
                    firstAbsentee,
                    howOf(firstAbsentee),
                    "it had not joined its peers, which would wait for it in MPI_Init for ever",
                    "");
        }
        return failure(
                ExitStatus.FAILED,
                firstAbsentee,
                "exited without joining its peers",
                "other ranks have called MPI_Init, and would wait for it for ever",
                "make every rank call MPI_Init");
    }

    private Optional<Verdict> failure(int status, int rank, String what, String cause, String remedy) {
        EndReason reason = endingOf(rank).signal() != 0 ? EndReason.SIGNAL : EndReason.EXIT;
        return Optional.of(Verdict.of(reason, status, new Problem(who(rank) + what, cause, remedy)));
    }

    private String who(int rank) {
        return Headline.RANK_FAILED.with(nameOf(rank), processOf(rank)) + " ";
    }

    private String nameOf(int rank) {
        return rank + (group.index() == 0 ? "" : " of the spawned job " + group.job());
    }

    private String processOf(int rank) {
        return ranks.hostOf(rank) + (pidOf(rank) == 0 ? "" : " (pid " + pidOf(rank) + ")");
    }
}
