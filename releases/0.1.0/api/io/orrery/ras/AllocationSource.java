package io.orrery.ras;

@org.osgi.annotation.versioning.ConsumerType
public interface AllocationSource extends io.orrery.mca.Selectable {
    public static final io.orrery.mca.Framework<AllocationSource> FRAMEWORK = null;
    public Allocation allocation(io.orrery.mca.Settings settings);
}
