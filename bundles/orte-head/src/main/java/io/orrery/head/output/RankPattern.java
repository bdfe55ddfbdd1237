package io.orrery.head.output;

import io.orrery.head.job.Roster;
import java.util.List;

/** Hydra's patterns for tags and file names. */
final class RankPattern {
    static final String HELP =
            "%r is the rank, %g its spawned group, %p its node's number, %h its host and %t the time";

    private RankPattern() {}

    static String expand(String pattern, Roster.Group group, int rank, long second) {
        var text = new StringBuilder();
        int node = group.map().nodeOf(group.ownRank(rank));
        for (int at = 0; at < pattern.length(); at++) {
            int key = pattern.charAt(at) == '%' && at + 1 < pattern.length()
                    ? "rgpht%".indexOf(pattern.charAt(at + 1))
                    : -1;
            text.append(
                    key < 0
                            ? pattern.charAt(at)
                            : List.of(
                                            group.ownRank(rank),
                                            group.index(),
                                            node,
                                            group.map().nodes().get(node),
                                            second,
                                            '%')
                                    .get(key));
            at += key < 0 ? 0 : 1;
        }
        return text.toString();
    }
}
