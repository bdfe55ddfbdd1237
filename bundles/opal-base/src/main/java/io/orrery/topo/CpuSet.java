package io.orrery.topo;

import io.orrery.support.Ranges;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/** An immutable set of hardware threads, by the numbers that the operating system gives them. */
public final class CpuSet {
    public static final CpuSet EMPTY = new CpuSet(new BitSet());

    /** Eight times the most that Linux supports. */
    private static final int MAX_CPU = 65_535;

    private final BitSet bits;
    private @Nullable String text;

    private CpuSet(BitSet bits) {
        this.bits = bits;
    }

    public static CpuSet of(BitSet cpus) {
        return new CpuSet(BitSet.valueOf(cpus.toLongArray()));
    }

    /**
     * Reads a list such as {@code 0-3,8}.
     *
     * @throws IllegalArgumentException if it is malformed
     */
    public static CpuSet parse(String list) {
        return new CpuSet(Ranges.parse(list, MAX_CPU));
    }

    public BitSet toBitSet() {
        return (BitSet) bits.clone();
    }

    public int size() {
        return bits.cardinality();
    }

    public boolean isEmpty() {
        return bits.isEmpty();
    }

    public boolean intersects(CpuSet other) {
        return bits.intersects(other.bits);
    }

    public boolean containsAll(CpuSet other) {
        return other.minus(this).isEmpty();
    }

    public CpuSet union(CpuSet other) {
        BitSet result = toBitSet();
        result.or(other.bits);
        return new CpuSet(result);
    }

    public CpuSet intersection(CpuSet other) {
        BitSet result = toBitSet();
        result.and(other.bits);
        return new CpuSet(result);
    }

    public CpuSet minus(CpuSet other) {
        BitSet result = toBitSet();
        result.andNot(other.bits);
        return new CpuSet(result);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof CpuSet set && bits.equals(set.bits);
    }

    @Override
    public int hashCode() {
        return bits.hashCode();
    }

    /** Returns the list that {@link #parse} reads. */
    @Override
    public String toString() {
        // A million ranks share a few sets, and each is printed.
        String known = text;
        if (known == null) {
            known = Ranges.format(bits);
            text = known;
        }
        return known;
    }
}
