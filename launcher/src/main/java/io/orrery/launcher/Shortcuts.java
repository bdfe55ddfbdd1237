package io.orrery.launcher;

import java.nio.file.Path;

/** System properties that spare a cold start searches of tens of milliseconds. */
final class Shortcuts {
    private Shortcuts() {}

    /** For a JVM that is Orrery's alone. */
    static void set(Path home) {
        setForJna(home);
        System.setProperty(
                "javax.xml.parsers.SAXParserFactory", "com.sun.org.apache.xerces.internal.jaxp.SAXParserFactoryImpl");
    }

    static void setForJna(Path home) {
        String architecture = System.getProperty("os.arch").replace("amd64", "x86-64");
        System.setProperty(
                "jna.boot.library.path",
                home.resolve("lib/native/com/sun/jna/linux-" + architecture).toString());
        // Otherwise JNA runs ldconfig to learn the directories that dlopen searches anyway.
        System.setProperty("jna.platform.library.path", "/usr/lib");
    }
}
