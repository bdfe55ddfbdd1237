package io.orrery.ras;

public record Allocation(java.util.Map<String,Integer> slots, int cpusPerSlot) {
    public static final int MAX_SLOTS = 1000000;
    public static int parseCount(String word) { throw null; }
    public static Allocation read(io.orrery.mca.Settings settings, String variable, java.util.function.ToIntFunction<java.util.List<String>> slotsOfLine) { throw null; }
    public static io.orrery.base.ProblemException malformed(String where, IllegalArgumentException reason) { throw null; }
}
