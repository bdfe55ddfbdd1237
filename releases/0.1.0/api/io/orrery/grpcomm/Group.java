package io.orrery.grpcomm;

@org.osgi.annotation.versioning.ProviderType
public interface Group {
    public java.util.List<Integer> daemons();
    public int index();
    public RoutingTree tree();
    public void send(int index, int round, java.util.List<Contribution> contributions);
    public void complete(java.util.List<Contribution> all);
}
