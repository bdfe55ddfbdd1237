package io.orrery.launcher;

public final class Standalone {
    private Standalone() {}
    public static io.orrery.rank.Rank join() { throw null; }
    public static EmbeddedOrrery start() { throw null; }
}
