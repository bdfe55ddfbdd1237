package io.orrery.base;

public final class RawText {
    private RawText() {}
    public static String decode(byte[] bytes) { throw null; }
    public static byte[] encode(String text) { throw null; }
    public static java.nio.file.Path resolve(java.nio.file.Path directory, String name) { throw null; }
    public static String of(java.nio.file.Path path) { throw null; }
    public static java.util.List<String> splitAtNul(byte[] bytes) { throw null; }
    public static java.util.Map<String,String> environment(java.util.Collection<String> entries) { throw null; }
}
