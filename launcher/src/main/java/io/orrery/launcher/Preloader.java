package io.orrery.launcher;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Loads the classes of a plain run on another core, while the main thread starts Felix. {@code libexec/make-archive}
 * lists them. Without that list, or with that of another Java, a start is only slower.
 */
final class Preloader implements Runnable {
    private final File list;
    /** It is fair, so that the main thread waits for one class at most. */
    private final Lock initializing = new ReentrantLock(true);

    private boolean mayInitialize = true;

    Preloader(Path home) {
        list = home.resolve("lib/archive/classes-of-a-run").toFile();
    }

    @Override
    public void run() {
        String[] names;
        try (var in = new FileInputStream(list)) {
            names = new String(in.readAllBytes(), ISO_8859_1).split("\n");
        } catch (IOException noList) {
            return;
        }
        for (String name : names) {
            initializing.lock();
            try {
                Class.forName(name, mayInitialize && name.startsWith("io.orrery."), Preloader.class.getClassLoader());
            } catch (ClassNotFoundException | LinkageError e) {
                // Whoever needs the class meets this again, and reports it.
            } finally {
                initializing.unlock();
            }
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
