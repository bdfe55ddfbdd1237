package io.orrery.topo;

public record Locality(int mask) {
    public static final Locality UNKNOWN = null;
    public static final Locality NON_LOCAL = null;
    public static final Locality ALL_LOCAL = null;
    public static final Locality SAME_NODE = null;
    public static Locality between(Topology machine, CpuSet one, CpuSet other) { throw null; }
    public static String stringOf(Topology machine, CpuSet cpus) { throw null; }
    public boolean sharesNode() { throw null; }
    public boolean shares(Level level) { throw null; }
    public boolean sharesNuma() { throw null; }
    public boolean sharesSocket() { throw null; }
    public boolean sharesCore() { throw null; }
}
