package io.orrery.mca;

@org.osgi.annotation.versioning.ProviderType
public interface Selector {
    public Settings settings(java.util.Map<String,String> given, java.util.Map<String,String> environment, java.nio.file.Path directory, java.util.function.Consumer<String> warnings);
    public Settings restore(java.util.Map<String,String> assignments, java.util.Map<String,String> environment, java.nio.file.Path directory, java.util.function.Consumer<String> warnings);
    public <C extends Selectable> Selection<C> select(Framework<C> framework, Settings settings);
    public java.util.List<Framework<?>> frameworks();
    public Inventory inventory(Settings settings);
    public void closeIdle();
}
