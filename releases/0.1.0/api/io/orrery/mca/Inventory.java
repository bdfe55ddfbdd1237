package io.orrery.mca;

public record Inventory(java.util.List<Inventory.Installed> components, java.util.List<Inventory.Declared> variables) {
    public record Installed(String framework, String name, String version, String apiVersion, String location) {}
    public record Declared(String framework, String component, Variable<?> variable) {}
}
