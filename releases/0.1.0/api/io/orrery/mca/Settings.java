package io.orrery.mca;

@org.osgi.annotation.versioning.ProviderType
public interface Settings {
    public <T> T get(Variable<T> variable);
    public Origin origin(Variable<?> variable);
    public default boolean isSet(Variable<?> variable) { throw null; }
    public <T> Settings with(Variable<T> variable, T value);
    public java.util.Map<String,String> environment();
    public java.nio.file.Path directory();
    public java.util.Optional<java.nio.file.Path> installation();
    public java.util.Map<String,String> exports();
    public java.util.Map<String,String> assignments();
    public void warn(String message);
}
