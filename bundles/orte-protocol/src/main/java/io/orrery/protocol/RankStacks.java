package io.orrery.protocol;

import io.orrery.mca.ValueType;
import io.orrery.mca.Variable;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The stacks of some ranks. Each different one is held once, with the ranks that have it. */
public final class RankStacks {
    public static final Variable<Integer> SECONDS = Variable.of(
            "orte_timeout_for_stack_trace",
            ValueType.intBetween(1, 600),
            30,
            "Seconds that a node has to take the stacks of its ranks");

    /**
     * One rank's stack, or the lack of one.
     *
     * @param frames outermost first
     * @param failure why there are none. It names no host or pid, so that like failures merge.
     */
    public record Stack(List<String> frames, String failure) {
        public static final Stack EXITED = missing("exited");

        public static Stack of(List<String> frames) {
            return new Stack(List.copyOf(frames), "");
        }

        public static Stack missing(String failure) {
            return new Stack(List.of(), failure);
        }
    }

    private final Map<Stack, BitSet> groups = new HashMap<>();

    public void add(Stack stack, int rank) {
        ranksWith(stack).set(rank);
    }

    public void add(Stack stack, BitSet ranks) {
        ranksWith(stack).or(ranks);
    }

    public void addAll(RankStacks other) {
        other.groups.forEach(this::add);
    }

    private BitSet ranksWith(Stack stack) {
        return groups.computeIfAbsent(stack, first -> new BitSet());
    }

    public Map<Stack, BitSet> groups() {
        return Collections.unmodifiableMap(groups);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof RankStacks stacks && groups.equals(stacks.groups);
    }

    @Override
    public int hashCode() {
        return groups.hashCode();
    }
}
