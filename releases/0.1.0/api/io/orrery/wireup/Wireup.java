package io.orrery.wireup;

@org.osgi.annotation.versioning.ConsumerType
public interface Wireup extends io.orrery.mca.Selectable {
    @org.osgi.annotation.versioning.ConsumerType
    public static interface Session {
        public void prepare(RankSetup rank);
        public default int descriptorsPerRank() { throw null; }
        public default void ended(int rank) { throw null; }
        public default void onMessage(int node, byte[] message) { throw null; }
        public default java.util.List<Wait> waits() { throw null; }
        public void close();
    }
    public static final io.orrery.mca.Framework<Wireup> FRAMEWORK = null;
    public Wireup.Session open(WireupJob job);
    public default java.util.Set<String> replaces(io.orrery.mca.Settings settings) { throw null; }
}
