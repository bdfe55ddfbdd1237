package io.orrery.head.job;

import static java.util.Objects.requireNonNull;

import io.orrery.api.JobEvent;
import io.orrery.api.JobResult;
import io.orrery.protocol.Numbers;
import io.orrery.protocol.Report;
import io.orrery.support.LazyList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The processes of one launch's ranks, and how they have ended. A rank that ends well costs a few bytes, and no object until somebody reads its event or its
 * ending. Confined to the event loop, but the lists that it returns may be read anywhere, since a rank that has ended never changes.
 */
final class RankTable {
    private final Roster.Group group;
    private final int[] pids;

    /** Null until the rank has ended. Ranks that were reported together share one. */
    private final Report.@Nullable Exited[] exits;

    private int ended;

    RankTable(Roster.Group group) {
        this.group = group;
        pids = new int[group.map().size()];
        exits = new Report.Exited[pids.length];
    }

    List<JobEvent> onStarted(Report.Started start) {
        Numbers ranks = start.ranks();
        for (int i = 0; i < ranks.size(); i++) {
            pids[ranks.get(i)] = start.pids().get(i);
        }
        return new LazyList<>(
                ranks.size(),
                i -> new JobEvent.RankStarted(
                        group.firstRank() + ranks.get(i),
                        hostOf(ranks.get(i)),
                        start.pids().get(i)));
    }

    List<JobEvent> onExited(Report.Exited exit) {
        Numbers ranks = exit.ranks();
        for (int i = 0; i < ranks.size(); i++) {
            ended += exits[ranks.get(i)] == null ? 1 : 0;
            exits[ranks.get(i)] = exit;
        }
        return new LazyList<>(
                ranks.size(), i -> new JobEvent.RankEnded(ending(ranks.get(i), exit.code(), exit.signal())));
    }

    /** Returns 0 until the rank has started. */
    int pidOf(int rank) {
        return pids[rank];
    }

    String hostOf(int rank) {
        return group.map().nodes().get(group.map().nodeOf(rank));
    }

    Optional<Report.Exited> exitOf(int rank) {
        return Optional.ofNullable(exits[rank]);
    }

    JobResult.RankEnding ending(int rank, int code, int signal) {
        return new JobResult.RankEnding(group.firstRank() + rank, hostOf(rank), pids[rank], code, signal);
    }

    JobResult.RankEnding endingOf(int rank) {
        Report.Exited exit = requireNonNull(exits[rank]);
        return ending(rank, exit.code(), exit.signal());
    }

    IntStream endedRanks() {
        return IntStream.range(0, exits.length).filter(rank -> exits[rank] != null);
    }

    /** Returns those of the ranks that have ended, by rank. */
    List<JobResult.RankEnding> endings() {
        if (ended == exits.length) {
            return new LazyList<>(ended, this::endingOf);
        }
        int[] ranks = endedRanks().toArray();
        return new LazyList<>(ranks.length, i -> endingOf(ranks[i]));
    }
}
