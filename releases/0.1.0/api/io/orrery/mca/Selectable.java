package io.orrery.mca;

@org.osgi.annotation.versioning.ConsumerType
public interface Selectable {
    public Offer query(Settings settings);
    public default java.util.List<Variable<?>> variables() { throw null; }
}
