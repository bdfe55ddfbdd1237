package io.orrery.head.job;

import io.orrery.api.Inspection;
import io.orrery.support.NodeList;
import io.orrery.support.Ranges;
import io.orrery.wireup.Wait;
import java.util.BitSet;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Says who waits for whom, in a few lines whatever the job's size. */
public final class Explanation {
    private static final int MAX_WAITS = 4;

    private Explanation() {}

    /**
     * @param ranks by rank
     * @param waits as the nodes have reported them
     */
    public static String of(List<Inspection.RankState> ranks, List<Wait> waits) {
        var merged = new LinkedHashMap<String, Wait>();
        for (Wait wait : waits) {
            Wait whole = merged.computeIfAbsent(wait.what(), what -> new Wait(what, new BitSet(), new BitSet()));
            whole.members().or(wait.members());
            whole.arrived().or(wait.arrived());
        }
        var lines = new StringJoiner("\n");
        merged.values().stream().limit(MAX_WAITS).forEach(wait -> {
            var missing = (BitSet) wait.members().clone();
            missing.andNot(wait.arrived());
            lines.add(Ranges.ofRanks(wait.arrived())
                    + (wait.arrived().cardinality() == 1 ? " waits in " : " wait in ")
                    + wait.what()
                    + (missing.isEmpty() ? "" : ", for"));
            describe(missing.stream().mapToObj(ranks::get), merged.values()).forEach(lines::add);
        });
        if (merged.size() > MAX_WAITS) {
            lines.add("and " + (merged.size() - MAX_WAITS) + " more waits");
        }
        if (merged.isEmpty()) {
            lines.add("no rank waits in the wire-up");
            describe(ranks.stream(), List.of()).forEach(lines::add);
        }
        return lines.toString();
    }

    /** Returns a line for each state that some of the ranks are in. */
    private static Stream<String> describe(Stream<Inspection.RankState> ranks, Collection<Wait> waits) {
        return ranks
                .collect(Collectors.groupingBy(rank -> stateOf(rank, waits), LinkedHashMap::new, Collectors.toList()))
                .entrySet()
                .stream()
                .map(group -> {
                    var numbers = new BitSet();
                    var hosts = new LinkedHashSet<String>();
                    for (Inspection.RankState rank : group.getValue()) {
                        numbers.set(rank.rank());
                        hosts.add(rank.host());
                    }
                    return "  " + Ranges.ofRanks(numbers) + " on " + NodeList.abridge(hosts) + ": " + group.getKey();
                });
    }

    private static String stateOf(Inspection.RankState rank, Collection<Wait> waits) {
        String activity = switch (rank.activity()) {
            case UNINTERRUPTIBLE -> "blocked in the kernel";
            case UNKNOWN -> "its daemon does not answer";
            default -> rank.activity().name().toLowerCase(Locale.ROOT).replace('_', ' ');
        };
        if (rank.activity() == Inspection.Activity.UNKNOWN || rank.activity() == Inspection.Activity.NOT_STARTED) {
            return activity;
        }
        return activity
                + switch (rank.progress()) {
                    case NEVER_JOINED -> ", never spoke PMI";
                    case JOINED ->
                        rank.activity() == Inspection.Activity.EXITED
                                ? " without finalizing"
                                : waits.stream().anyMatch(wait -> wait.arrived().get(rank.rank()))
                                        ? ", in another wait"
                                        : "";
                    case FINALIZED -> ", finalized";
                };
    }
}
