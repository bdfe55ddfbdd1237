package io.orrery.topo;

public final class CpuSet {
    private CpuSet() {}
    public static final CpuSet EMPTY = null;
    public static CpuSet of(java.util.BitSet cpus) { throw null; }
    public static CpuSet parse(String list) { throw null; }
    public java.util.BitSet toBitSet() { throw null; }
    public int size() { throw null; }
    public boolean isEmpty() { throw null; }
    public boolean intersects(CpuSet other) { throw null; }
    public boolean containsAll(CpuSet other) { throw null; }
    public CpuSet union(CpuSet other) { throw null; }
    public CpuSet intersection(CpuSet other) { throw null; }
    public CpuSet minus(CpuSet other) { throw null; }
    public boolean equals(@org.jspecify.annotations.Nullable Object other) { throw null; }
    public int hashCode() { throw null; }
    public String toString() { throw null; }
}
