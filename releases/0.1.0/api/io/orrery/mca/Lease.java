package io.orrery.mca;

@org.osgi.annotation.versioning.ProviderType
public interface Lease<C> extends AutoCloseable {
    public String name();
    public C get();
    public void onRevoked(java.util.function.Consumer<io.orrery.base.Problem> listener);
    public void close();
}
