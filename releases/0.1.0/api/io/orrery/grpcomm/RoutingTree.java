package io.orrery.grpcomm;

@org.osgi.annotation.versioning.ProviderType
public interface RoutingTree {
    public int size();
    public int parentOf(int daemon);
    public java.util.List<Integer> childrenOf(int daemon);
}
