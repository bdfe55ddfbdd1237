package io.orrery.head.output;

import io.orrery.api.Output;
import java.util.Arrays;

/** One stream of one rank, and what of it is held back. */
final class HeldStream {
    private static final byte[] NOTHING = new byte[0];
    private static final int SNIFFED_BYTES = 8192;
    private static final int STDIO_BLOCK_BYTES = 4096;

    final int rank;
    final Output.Channel channel;
    boolean ended;

    /** It is not made of lines, so no newline is ever added to it. */
    boolean binary;

    private byte[] held = NOTHING;
    private int length;
    private int sniffed;
    private boolean cutByStdio;

    HeldStream(int rank, Output.Channel channel) {
        this.rank = rank;
        this.channel = channel;
    }

    /** Learns what kind of stream this is from a piece that has just arrived. */
    void inspect(byte[] bytes, int endOfLastLine) {
        for (int i = 0; i < bytes.length && sniffed < SNIFFED_BYTES; i++, sniffed++) {
            binary |= bytes[i] == 0;
        }
        cutByStdio = endOfLastLine > 0 && bytes.length % STDIO_BLOCK_BYTES == 0 && !binary;
    }

    /** Returns whether the unfinished line is where a full stdio buffer ended, and so no prompt that anyone awaits. */
    boolean isCutByStdio() {
        return cutByStdio;
    }

    void hold(byte[] bytes, int from) {
        int count = bytes.length - from;
        if (length + count > held.length) {
            held = Arrays.copyOf(held, Math.max(length + count, 2 * length));
        }
        System.arraycopy(bytes, from, held, length, count);
        length += count;
    }

    byte[] held() {
        return held;
    }

    int length() {
        return length;
    }

    void drop(int count) {
        held = count == length ? NOTHING : Arrays.copyOfRange(held, count, length);
        length -= count;
    }
}
