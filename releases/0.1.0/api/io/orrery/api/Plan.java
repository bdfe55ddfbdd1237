package io.orrery.api;

@org.osgi.annotation.versioning.ProviderType
public interface Plan {
    public record Node(String name, int slots, int maxSlots, io.orrery.topo.Topology topology) {}
    public java.util.List<Plan.Node> nodes();
    public int size();
    public int nodeOf(int rank);
    public int programOf(int rank);
    public io.orrery.topo.CpuSet cpusOf(int rank);
    public String policy();
}
