package io.orrery.base;

public record Problem(String what, String cause, String remedy) implements java.io.Serializable {
    public String render() { throw null; }
    public String summary() { throw null; }
}
