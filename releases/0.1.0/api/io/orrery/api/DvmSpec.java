package io.orrery.api;

public final class DvmSpec {
    private DvmSpec() {}
    public static DvmSpec on(Hosts hosts) { throw null; }
    public DvmSpec withName(String newName) { throw null; }
    public DvmSpec withParameter(String variable, String value) { throw null; }
    public DvmSpec withEnvironment(java.util.Map<String,String> variables) { throw null; }
    public DvmSpec withDirectory(java.nio.file.Path path) { throw null; }
    public DvmSpec withWarnings(java.util.function.Consumer<String> receiver) { throw null; }
    public String name() { throw null; }
    public Hosts hosts() { throw null; }
    public java.util.Map<String,String> parameters() { throw null; }
    public java.util.Map<String,String> environment() { throw null; }
    public java.nio.file.Path directory() { throw null; }
    public java.util.function.Consumer<String> warnings() { throw null; }
}
