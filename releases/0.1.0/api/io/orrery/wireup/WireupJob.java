package io.orrery.wireup;

@org.osgi.annotation.versioning.ProviderType
public interface WireupJob {
    public String name();
    public String secret();
    public JobMap map();
    public int node();
    public io.orrery.mca.Settings settings();
    public io.orrery.topo.Topology topology();
    public void topologyFile(java.util.function.Consumer<java.util.Optional<java.nio.file.Path>> done);
    public io.orrery.topo.CpuSet cpusOf(int rank);
    public boolean isOversubscribed();
    public java.nio.file.Path directory();
    public java.nio.file.Path sharedMemoryDirectory();
    public java.util.Optional<java.nio.file.Path> sharedMemoryPath();
    public java.util.List<Integer> ports();
    public java.util.Optional<Universe.Parent> parent();
    public Universe universe();
    public void after(java.time.Duration delay, Runnable task);
    public boolean fetchesOnDemand();
    public void allgather(java.util.BitSet ranks, byte[] contribution, java.util.function.Consumer<java.util.List<byte[]>> done);
    public void send(int node, byte[] message);
    public String listen(java.util.function.Function<RankSetup.Socket,java.util.function.Consumer<byte[]>> acceptor);
    public void joined(int rank);
    public void finalized(int rank);
    public void abort(int rank, int status, String message);
    public void fail(io.orrery.base.Problem problem);
}
