package io.orrery.wireup;

@org.osgi.annotation.versioning.ProviderType
public interface Universe {
    public record OtherJob(String name, String secret, JobMap map) {}
    public record Parent(String name, java.util.Map<String,String> handover) {}
    public java.util.concurrent.CompletableFuture<Universe.OtherJob> spawn(java.util.List<io.orrery.api.Program> programs, java.util.Map<String,String> handover, boolean mustJoin);
    public java.util.concurrent.CompletableFuture<Void> publish(String name, byte[] value, boolean once);
    public java.util.concurrent.CompletableFuture<java.util.Optional<byte[]>> lookup(String name, java.time.Duration patience);
    public java.util.concurrent.CompletableFuture<Boolean> unpublish(String name);
    public java.util.concurrent.CompletableFuture<Universe.OtherJob> describe(String job);
    public java.util.concurrent.CompletableFuture<java.util.List<byte[]>> meet(java.util.Map<String,java.util.BitSet> ranks, java.util.Set<String> represented, byte[] contribution);
    public java.util.concurrent.CompletableFuture<Void> send(String job, int node, byte[] message);
}
