package io.orrery.topo;

@org.osgi.annotation.versioning.ConsumerType
public interface TopologySource extends io.orrery.mca.Selectable {
    public static final io.orrery.mca.Framework<TopologySource> FRAMEWORK = null;
    public Topology discover(io.orrery.mca.Settings settings);
    public Topology read(java.nio.file.Path xml, io.orrery.mca.Settings settings);
    public default java.util.Optional<String> describe(io.orrery.mca.Settings settings) { throw null; }
}
