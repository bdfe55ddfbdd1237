package io.orrery.head.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;

/** Gathers small writes. Unlike BufferedOutputStream it takes no lock for each tag, and starts small. */
final class OutputBuffer {
    private static final int CAPACITY = 64 * 1024;

    /** From this size, copying costs more than a write of its own. */
    private static final int LARGE = 16 * 1024;

    private final OutputStream out;
    private byte[] buffer = new byte[0];
    private int length;
    private boolean dirty;

    OutputBuffer(OutputStream out) {
        this.out = out;
    }

    void write(String text) throws IOException {
        byte[] bytes = text.getBytes(UTF_8);
        write(bytes, 0, bytes.length);
    }

    void write(byte[] bytes, int from, int to) throws IOException {
        int count = to - from;
        dirty = true;
        if (count >= LARGE || length + count > CAPACITY) {
            drain();
        }
        if (count >= LARGE) {
            out.write(bytes, from, count);
            return;
        }
        if (length + count > buffer.length) {
            buffer = Arrays.copyOf(buffer, Math.min(CAPACITY, 2 * (length + count)));
        }
        System.arraycopy(bytes, from, buffer, length, count);
        length += count;
    }

    void flush() throws IOException {
        if (dirty) {
            dirty = false;
            drain();
            out.flush();
        }
    }

    private void drain() throws IOException {
        if (length > 0) {
            int count = length;
            length = 0;
            out.write(buffer, 0, count);
        }
    }
}
