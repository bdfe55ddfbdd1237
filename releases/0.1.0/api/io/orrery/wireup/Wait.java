package io.orrery.wireup;

public record Wait(String what, java.util.BitSet members, java.util.BitSet arrived) {
    public static Wait forAll(String what, JobMap job, java.util.BitSet arrived) { throw null; }
}
