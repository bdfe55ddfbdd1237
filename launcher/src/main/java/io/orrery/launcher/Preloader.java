package io.orrery.launcher;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.orrery.support.Workers;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** The work of a start that a second core can do while the main thread starts Felix, in the order in which it is needed. */
final class Preloader implements Runnable {
    /** These build tables as they are initialized, and need no other class of Felix for that. */
    private static final List<String> FELIX_TABLES = List.of(
            "java.lang.SecurityManager",
            "org.apache.felix.framework.util.Util",
            "org.apache.felix.framework.VersionConverter");

    private final Storage storage;
    /** {@code libexec/make-archive} writes it. Without it, or with that of another Java, a start is only slower. */
    private final File list;
    /** It is fair, so that the main thread waits for one class at most. */
    private final Lock initializing = new ReentrantLock(true);

    private boolean mayInitialize = true;

    Preloader(Path home, Profile profile, Storage storage) {
        this.storage = storage;
        list = new File(home + "/lib/archive/preloaded-" + profile.name().toLowerCase(Locale.ROOT));
    }

    @Override
    public void run() {
        for (String name : FELIX_TABLES) {
            load(name, true, Preloader.class.getClassLoader());
        }
        storage.prepare();
        ClassLoader ofBundles = Workers.class.getClassLoader();
        for (String name : listed()) {
            initializing.lock();
            try {
                load(name, mayInitialize && name.startsWith("io.orrery."), ofBundles);
            } finally {
                initializing.unlock();
            }
        }
    }

    private String[] listed() {
        try (var in = new FileInputStream(list)) {
            return new String(in.readAllBytes(), ISO_8859_1).split("\n");
        } catch (IOException noList) {
            return new String[0];
        }
    }

    private static void load(String name, boolean initialize, @Nullable ClassLoader loader) {
        try {
            Class.forName(name, initialize, loader);
        } catch (ClassNotFoundException | LinkageError e) {
            // Whoever needs the class meets this again, and reports it.
        }
    }

    /** Call it before components run: two threads that initialize classes which need each other would deadlock. */
    void stopInitializing() {
        initializing.lock();
        try {
            mayInitialize = false;
        } finally {
            initializing.unlock();
        }
    }
}
