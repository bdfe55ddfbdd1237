package io.orrery.rank;

@org.osgi.annotation.versioning.ProviderType
public interface Ranks {
    public default Rank join() { throw null; }
    public Rank join(java.util.Map<String,String> parameters, java.util.Map<String,String> environment, java.util.function.Consumer<String> warnings);
}
