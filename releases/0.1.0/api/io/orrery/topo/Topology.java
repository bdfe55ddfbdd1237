package io.orrery.topo;

public final class Topology {
    public Topology(java.util.Map<Level,java.util.List<CpuSet>> objects, java.util.List<CpuSet> cpuKinds, CpuSet allowed) { throw null; }
    public Topology(java.util.Map<Level,java.util.List<CpuSet>> objects, java.util.List<CpuSet> cpuKinds, CpuSet allowed, java.util.Map<String,String> processor) { throw null; }
    public java.util.List<CpuSet> objects(Level level) { throw null; }
    public CpuSet all() { throw null; }
    public CpuSet allowed() { throw null; }
    public java.util.List<CpuSet> cpuKinds() { throw null; }
    public java.util.Map<String,String> processor() { throw null; }
    public Topology allowing(CpuSet cpus) { throw null; }
    public java.util.List<CpuSet> allowedObjects(Level level) { throw null; }
    public java.util.BitSet indexesOf(Level level, CpuSet cpus) { throw null; }
    public boolean equals(@org.jspecify.annotations.Nullable Object other) { throw null; }
    public int hashCode() { throw null; }
}
