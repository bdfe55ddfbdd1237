package io.orrery.pmix;

@org.osgi.annotation.versioning.ConsumerType
public interface Connection {
    public enum Ability {
        DATA, OPEN_FENCES, ON_DEMAND, NAME_SERVICE;
    }
    public Identity identity();
    public java.util.Set<Connection.Ability> abilities();
    public java.util.concurrent.CompletableFuture<Void> fence(byte[] commit, java.util.BitSet ranks, boolean collect);
    public java.util.List<byte[]> fetch(int rank, int first);
    public default void publish(String service, String port) { throw null; }
    public default java.util.Optional<String> lookup(String service) { throw null; }
    public default void unpublish(String service) { throw null; }
    public void abort(int status, String message);
    public void close();
}
