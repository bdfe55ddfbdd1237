package io.orrery.head;

import static java.util.Objects.requireNonNull;

import io.orrery.api.JobEvent;
import io.orrery.api.JobResult;
import io.orrery.base.Problem;
import io.orrery.daemon.ExitStatus;
import io.orrery.daemon.Report;
import io.orrery.linux.Signals;
import io.orrery.mca.Variable;
import io.orrery.support.Ranges;
import io.orrery.wireup.JobMap;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Decides how a job ends, without I/O. The first failure decides the status, and later ones change nothing. */
final class Endings {
    static final Variable<Boolean> ALLOW_EXIT_WITHOUT_SYNC = Variable.flag(
            "orte_allowed_exit_without_sync",
            "Let a rank exit 0 without finalizing, or without joining peers that wait for it");

    /** Why a job must end. */
    record Verdict(int status, Optional<Problem> problem) {}

    private final JobMap map;
    private final boolean allowExitWithoutSync;
    private final int[] pids;
    private final SortedMap<Integer, JobResult.RankEnding> endings = new TreeMap<>();
    private final BitSet waitingNodes = new BitSet();
    private int firstAbsentee = -1;

    /** Of the ranks that exited 0, the one that took part in the fewest fences. */
    private Report.@Nullable Exited firstToLeave;

    private int stuckFence;

    Endings(JobMap map, boolean allowExitWithoutSync) {
        this.map = map;
        this.allowExitWithoutSync = allowExitWithoutSync;
        pids = new int[map.size()];
    }

    JobEvent.RankStarted onStarted(int rank, int pid) {
        pids[rank] = pid;
        return new JobEvent.RankStarted(rank, hostOf(rank), pid);
    }

    Optional<Verdict> onExited(Report.Exited exit) {
        int rank = exit.rank();
        endings.put(rank, new JobResult.RankEnding(rank, hostOf(rank), pids[rank], exit.code(), exit.signal()));
        if (exit.signal() != 0) {
            String remedy = exit.signal() == Signals.KILL
                    ? "if nobody killed it, check whether the node ran out of memory"
                    : "";
            return failure(
                    ExitStatus.ofSignal(exit.signal()), rank, "died of " + Signals.describe(exit.signal()), "", remedy);
        }
        if (exit.code() != 0) {
            return failure(exit.code(), rank, "exited with status " + exit.code(), "", "");
        }
        if (allowExitWithoutSync) {
            return Optional.empty();
        }
        if (exit.progress() == Report.Progress.JOINED) {
            return failure(
                    ExitStatus.FAILED,
                    rank,
                    "exited without finalizing",
                    "it joined its peers, and left while they may still wait for it",
                    "call MPI_Finalize before exiting");
        }
        if (exit.progress() == Report.Progress.NEVER_JOINED && firstAbsentee < 0) {
            firstAbsentee = rank;
        }
        if (firstToLeave == null || exit.fences() < firstToLeave.fences()) {
            firstToLeave = exit;
        }
        return checkAbsentee();
    }

    Optional<Verdict> onStuck(int fence) {
        stuckFence = Math.max(stuckFence, fence);
        return checkAbsentee();
    }

    Optional<Verdict> onWaiting(int node, boolean waiting) {
        waitingNodes.set(node, waiting);
        return checkAbsentee();
    }

    Optional<Verdict> onAborted(Report.Aborted abort) {
        return failure(
                ExitStatus.ofAbort(abort.status()),
                abort.rank(),
                "aborted the job with code " + abort.status(),
                abort.message(),
                "");
    }

    JobResult.RankEnding endingOf(int rank) {
        return requireNonNull(endings.get(rank));
    }

    List<JobResult.RankEnding> all() {
        return List.copyOf(endings.values());
    }

    /** Returns the ranks that have started and not ended, as ranges. */
    String stillRunning() {
        var running = new BitSet();
        for (int rank = 0; rank < pids.length; rank++) {
            running.set(rank, pids[rank] != 0 && !endings.containsKey(rank));
        }
        return Ranges.format(running);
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
        if (firstAbsentee < 0 || waitingNodes.isEmpty()) {
            return Optional.empty();
        }
        return failure(
                ExitStatus.FAILED,
                firstAbsentee,
                "exited without joining its peers",
                "other ranks have called MPI_Init, and would wait for it for ever",
                "make every rank call MPI_Init");
    }

    private Optional<Verdict> failure(int status, int rank, String what, String cause, String remedy) {
        String who = "rank " + rank + " on " + hostOf(rank) + (pids[rank] == 0 ? " " : " (pid " + pids[rank] + ") ");
        return Optional.of(new Verdict(status, Optional.of(new Problem(who + what, cause, remedy))));
    }

    private String hostOf(int rank) {
        return map.nodes().get(map.nodeOf(rank));
    }
}
