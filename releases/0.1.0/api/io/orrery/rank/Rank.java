package io.orrery.rank;

@org.osgi.annotation.versioning.ProviderType
public interface Rank extends AutoCloseable {
    public static final int MAX_VALUE_BYTES = 33554432;
    public static final int MAX_KEY_LENGTH = 255;
    public static String componentKey(String framework, String component, int major, int minor) { throw null; }
    public io.orrery.pmix.Identity identity();
    public default int rank() { throw null; }
    public default int size() { throw null; }
    public String component();
    public boolean can(io.orrery.pmix.Connection.Ability ability);
    public java.util.Optional<String> attribute(String name);
    public void put(io.orrery.pmix.Scope scope, String key, byte[] value);
    public void fence();
    public void fence(java.util.Set<Integer> ranks);
    public java.util.concurrent.CompletableFuture<Void> fenceAsync();
    public java.util.concurrent.CompletableFuture<Void> fenceAsync(java.util.Set<Integer> ranks);
    public java.util.Optional<byte[]> get(int peer, String key);
    public void send(String key, byte[] value, boolean synchronous);
    public void exchange();
    public default java.util.Optional<byte[]> receive(int peer, String key) { throw null; }
    public io.orrery.topo.Locality locality(int peer);
    public void publish(String service, String port);
    public java.util.Optional<String> lookup(String service);
    public void unpublish(String service);
    public void abort(int status, String message);
    public void close();
    public void reselect(java.util.Map<String,String> parameters);
}
