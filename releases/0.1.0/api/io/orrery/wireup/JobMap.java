package io.orrery.wireup;

public final class JobMap {
    public JobMap(java.util.List<String> nodes, int[] nodeOfRank, java.util.List<Integer> programSizes, int universeSize) { throw null; }
    public int size() { throw null; }
    public int universeSize() { throw null; }
    public java.util.List<String> nodes() { throw null; }
    public int nodeOf(int rank) { throw null; }
    public int[] ranksOn(int node) { throw null; }
    public int localSize(int node) { throw null; }
    public int localRank(int rank) { throw null; }
    public java.util.List<Integer> programSizes() { throw null; }
    public int programOf(int rank) { throw null; }
}
