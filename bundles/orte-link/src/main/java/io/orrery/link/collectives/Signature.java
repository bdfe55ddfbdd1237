package io.orrery.link.collectives;

import java.util.Comparator;
import java.util.List;
import java.util.TreeSet;
import java.util.function.IntPredicate;

/**
 * What identifies a collective: the processes that take part. Callers who list them differently still agree.
 *
 * @param channel keeps one protocol's collectives apart from another's
 */
public record Signature(String channel, List<Name> names) {
    /** One process, or with {@link #WILDCARD} all of a job's. */
    public record Name(int job, int rank) {
        public static final int WILDCARD = -2;
    }

    public Signature {
        var sorted = new TreeSet<>(Comparator.comparingInt(Name::job).thenComparingInt(Name::rank));
        sorted.addAll(names);
        names = sorted.stream()
                .filter(name -> name.rank() == Name.WILDCARD || !sorted.contains(new Name(name.job(), Name.WILDCARD)))
                .toList();
    }

    /** Returns the job that answers for the collective's memory and its failures. */
    public int job() {
        return names.get(0).job();
    }

    boolean involves(IntPredicate job) {
        return names.stream().anyMatch(name -> job.test(name.job()));
    }
}
