package io.orrery.pmix;

public record Identity(String job, int rank, int size, int program, int universeSize, java.util.List<Integer> localRanks, java.util.Map<String,String> attributes) {
    public int localRank() { throw null; }
}
