package io.orrery.pmix;

@org.osgi.annotation.versioning.ConsumerType
public interface Pmix extends io.orrery.mca.Selectable {
    public static final io.orrery.mca.Framework<Pmix> FRAMEWORK = null;
    public Connection connect(io.orrery.mca.Settings settings);
}
