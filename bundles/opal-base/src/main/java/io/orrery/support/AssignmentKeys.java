package io.orrery.support;

/** The keys of {@link io.orrery.mca.Settings#assignments}: a variable's name, after marks that say how to read its value. */
public final class AssignmentKeys {
    // No real name holds an equals sign.
    private static final String LENIENT = "lenient=";
    private static final String FROM_FILE = "file=";

    private AssignmentKeys() {}

    public static String of(String name, boolean lenient, boolean fromFile) {
        return (lenient ? LENIENT : "") + (fromFile ? FROM_FILE : "") + name;
    }

    public static String nameOf(String key) {
        return key.substring(key.lastIndexOf('=') + 1);
    }

    public static boolean isLenient(String key) {
        return key.contains(LENIENT);
    }

    public static boolean isFromFile(String key) {
        return key.contains(FROM_FILE);
    }
}
