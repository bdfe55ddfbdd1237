package io.orrery.api;

public final class Program {
    private Program() {}
    public static Program of(String... command) { throw null; }
    public static Program of(java.util.List<String> command) { throw null; }
    public Program withRanks(int count) { throw null; }
    public Program withVariable(String name, String value) { throw null; }
    public Program withParameter(String name, String value) { throw null; }
    public Program withDirectory(String path) { throw null; }
    public Program withHosts(Hosts where) { throw null; }
    public java.util.List<String> command() { throw null; }
    public int ranks() { throw null; }
    public java.util.Map<String,String> variables() { throw null; }
    public java.util.Map<String,String> parameters() { throw null; }
    public String directory() { throw null; }
    public Hosts hosts() { throw null; }
}
