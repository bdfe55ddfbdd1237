package io.orrery.support;

/** The JVM's class path, or its boot class path, where the launcher puts Orrery when it has archives for that. */
public final class ClassPath {
    private ClassPath() {}

    /** Returns whether the class is from there, and so is never unloaded, as one in an OSGi host's bundle may be. */
    public static boolean holds(Class<?> type) {
        ClassLoader loader = type.getClassLoader();
        return loader == null || loader.equals(ClassLoader.getSystemClassLoader());
    }
}
