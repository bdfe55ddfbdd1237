package io.orrery.placement.hosts;

import io.orrery.base.ProblemException;
import io.orrery.headline.Headline;

/** The most ranks that a job, a host list or a rankfile may have. */
public final class RankLimit {
    /** Far above the largest job that has run. */
    public static final int MAX = 10_000_000;

    private RankLimit() {}

    /** Returns the count, if it is within the limit. */
    public static int check(long ranks) {
        if (ranks > MAX) {
            throw new ProblemException(
                    Headline.CANNOT_PLACE.with(ranks + " ranks"), "the limit is " + MAX, "ask for fewer with -n");
        }
        return (int) ranks;
    }
}
