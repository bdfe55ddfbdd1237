package io.orrery.api;

@org.osgi.annotation.versioning.ProviderType
public interface Orrery {
    public Job run(JobSpec job);
    public Dvm start(DvmSpec dvm);
    public java.util.List<Dvm> machines();
    public default java.util.Optional<Dvm> find(String name) { throw null; }
    public Plan plan(JobSpec job);
}
