package io.orrery.api;

@org.osgi.annotation.versioning.ProviderType
public interface Dvm extends AutoCloseable {
    public String name();
    public Job submit(JobSpec job);
    public java.util.Optional<Job> attach(int id);
    public java.util.List<JobStatus> jobs();
    public java.util.List<NodeStatus> nodes();
    public java.util.List<io.orrery.mca.Inventory.Installed> components();
    public void install(java.nio.file.Path jar);
    public void remove(String component);
    public void close();
}
