package io.orrery.plm;

@org.osgi.annotation.versioning.ConsumerType
public interface DaemonLauncher extends io.orrery.mca.Selectable {
    public record Target(String host, String user) {}
    public record Request(java.util.List<DaemonLauncher.Target> targets, int allocatedNodes, java.util.List<String> daemon, java.util.Map<String,String> variables, io.orrery.mca.Settings settings) {}
    public static final io.orrery.mca.Framework<DaemonLauncher> FRAMEWORK = null;
    public java.util.List<Step> steps(DaemonLauncher.Request request);
    public default boolean launchesAlongTree(io.orrery.mca.Settings settings) { throw null; }
    public default int concurrency(io.orrery.mca.Settings settings) { throw null; }
    public default java.util.Map<String,String> rankVariables() { throw null; }
}
