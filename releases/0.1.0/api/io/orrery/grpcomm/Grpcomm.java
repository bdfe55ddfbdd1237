package io.orrery.grpcomm;

@org.osgi.annotation.versioning.ConsumerType
public interface Grpcomm extends io.orrery.mca.Selectable {
    @org.osgi.annotation.versioning.ConsumerType
    public static interface Allgather {
        public void onMessage(int round, java.util.List<Contribution> contributions);
    }
    public static final io.orrery.mca.Framework<Grpcomm> FRAMEWORK = null;
    public default java.util.Optional<java.util.List<Integer>> xcastTargets(RoutingTree tree, int self) { throw null; }
    public boolean gathersAmong(int daemons);
    public Grpcomm.Allgather allgather(Group group, Contribution own);
}
