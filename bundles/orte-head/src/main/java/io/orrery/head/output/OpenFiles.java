package io.orrery.head.output;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;

/** Appends to any number of files through a few descriptors, which the most recently used have. */
final class OpenFiles {
    private static final int MAX_OPEN = 8;

    private final Map<Path, OutputStream> open = new LinkedHashMap<>(MAX_OPEN, 1, true);

    OutputStream appendingTo(Path file) {
        return new OutputStream() {
            @Override
            public void write(int value) throws IOException {
                opened(file).write(value);
            }

            @Override
            public void write(byte[] bytes, int offset, int length) throws IOException {
                opened(file).write(bytes, offset, length);
            }
        };
    }

    private OutputStream opened(Path file) throws IOException {
        OutputStream out = open.get(file);
        if (out == null) {
            if (open.size() == MAX_OPEN) {
                Iterator<OutputStream> oldest = open.values().iterator();
                oldest.next().close();
                oldest.remove();
            }
            out = Files.newOutputStream(file, StandardOpenOption.APPEND);
            open.put(file, out);
        }
        return out;
    }

    void close() throws IOException {
        for (OutputStream out : open.values()) {
            out.close();
        }
    }
}
