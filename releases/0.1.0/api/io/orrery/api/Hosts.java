package io.orrery.api;

public record Hosts(String list, String file) {
    public static final Hosts ANY = null;
    public static Hosts of(String list) { throw null; }
    public boolean isAny() { throw null; }
}
