package io.orrery.mca;

@org.osgi.annotation.versioning.ConsumerType
public interface Declarations {
    public java.util.List<Framework<?>> frameworks();
    public java.util.List<Variable<?>> variables();
}
