package io.orrery.launcher;

public final class EmbeddedOrrery implements io.orrery.api.Orrery, AutoCloseable {
    private EmbeddedOrrery() {}
    public io.orrery.api.Job run(io.orrery.api.JobSpec job) { throw null; }
    public io.orrery.api.Dvm start(io.orrery.api.DvmSpec dvm) { throw null; }
    public java.util.List<io.orrery.api.Dvm> machines() { throw null; }
    public io.orrery.api.Plan plan(io.orrery.api.JobSpec job) { throw null; }
    public void close() { throw null; }
}
