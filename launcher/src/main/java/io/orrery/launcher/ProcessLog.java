package io.orrery.launcher;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.util.logging.LogManager;

/** Takes the place of {@code System.out} and {@code System.err}, to which the container and {@code System.Logger} write. */
final class ProcessLog extends OutputStream {
    private static final ProcessLog INSTANCE = new ProcessLog();

    private static final String LOGGING_FILE = "java.util.logging.config.file";
    private static final String NO_FILE = "/dev/null/none";

    private volatile OutputStream target = OutputStream.nullOutputStream();

    private ProcessLog() {}

    /** Standard output is the ranks', and the selector words the container's complaints for users. */
    static void hide() {
        var stream = new PrintStream(INSTANCE);
        System.setOut(stream);
        System.setErr(stream);
        // JNA makes loggers. If their settings cannot be read, Java also skips a search of all jars for other loggers.
        System.getProperties().putIfAbsent(LOGGING_FILE, NO_FILE);
    }

    /** It also holds for a logger that has already taken {@code System.err}. */
    static void show() {
        INSTANCE.target = new FileOutputStream(FileDescriptor.err);
        if (System.getProperties().remove(LOGGING_FILE, NO_FILE)) {
            try {
                LogManager.getLogManager().readConfiguration();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    @Override
    public void write(int oneByte) throws IOException {
        target.write(oneByte);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
        target.write(bytes, offset, length);
    }
}
