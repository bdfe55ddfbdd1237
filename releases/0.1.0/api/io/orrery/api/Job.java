package io.orrery.api;

@org.osgi.annotation.versioning.ProviderType
public interface Job {
    public int id();
    public JobStatus status();
    public java.util.concurrent.CompletableFuture<JobResult> result();
    public void listen(java.util.function.Consumer<JobEvent> listener);
    public java.util.concurrent.CompletableFuture<Inspection> inspect();
    public void signal(int signal);
    public void signal(int rank, int signal);
    public default void cancel() { throw null; }
    public void cancel(int signal);
}
