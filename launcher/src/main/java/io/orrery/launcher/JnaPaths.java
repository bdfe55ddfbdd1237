package io.orrery.launcher;

import java.nio.file.Path;

/** Tells JNA where things are, which spares a cold start searches of tens of milliseconds. */
final class JnaPaths {
    private JnaPaths() {}

    static void set(Path home) {
        String architecture = System.getProperty("os.arch").replace("amd64", "x86-64");
        System.setProperty(
                "jna.boot.library.path",
                home.resolve("lib/native/com/sun/jna/linux-" + architecture).toString());
        // Otherwise JNA runs ldconfig to learn the directories that dlopen searches anyway.
        System.setProperty("jna.platform.library.path", "/usr/lib");
    }
}
