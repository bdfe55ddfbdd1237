package io.orrery.launcher;

import java.io.File;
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

    /** Otherwise JNA makes and searches a cache in the home directory. Not for a JVM that a program shares with us. */
    static void neverUnpack() {
        if (new File(System.getProperty("jna.boot.library.path"), "libjnidispatch.so").exists()) {
            System.setProperty("jna.nounpack", "true");
        }
    }

    /** Java's home for a user with no passwd entry is "?", and JNA would make that in the working directory. */
    static void cacheIfHomeless(Path directory) {
        if (!System.getProperty("user.home", "").startsWith("/") && System.getProperty("jna.tmpdir") == null) {
            System.setProperty("jna.tmpdir", directory.toString());
        }
    }
}
