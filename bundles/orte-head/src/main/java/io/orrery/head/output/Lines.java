package io.orrery.head.output;

import io.orrery.api.Output;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Finds the ends of lines, and writes bytes in a format line by line. */
final class Lines {
    private static final long ONES = 0x0101010101010101L;
    private static final long NEWLINES = '\n' * ONES;

    private Lines() {}

    /** Returns the index after the last newline, or 0. */
    static int endOfLast(byte[] bytes, int length) {
        int end = length;
        while (end > 0 && bytes[end - 1] != '\n') {
            end--;
        }
        return end;
    }

    /** @param atLineStart whether no line is open */
    static void write(
            LineFormat format,
            int rank,
            Output.Channel channel,
            byte[] bytes,
            int length,
            boolean atLineStart,
            OutputBuffer out)
            throws IOException {
        if (format.isVerbatim()) {
            out.write(bytes, 0, length);
            return;
        }
        ByteBuffer words = ByteBuffer.wrap(bytes, 0, length).order(ByteOrder.LITTLE_ENDIAN);
        for (int start = 0, end; start < length; start = end) {
            end = endOfFirst(words, start);
            if (start > 0 || atLineStart) {
                format.begin(rank, channel, out);
            }
            format.append(bytes, start, end, out);
        }
    }

    /** Looks at eight bytes at a time: with only the quick compiler, a byte loop halves the speed of tagging. */
    private static int endOfFirst(ByteBuffer words, int from) {
        int at = from;
        for (; at + Long.BYTES <= words.limit(); at += Long.BYTES) {
            long word = words.getLong(at) ^ NEWLINES;
            long zeroBytes = (word - ONES) & ~word & (ONES << 7);
            if (zeroBytes != 0) {
                return at + Long.numberOfTrailingZeros(zeroBytes) / Byte.SIZE + 1;
            }
        }
        while (at < words.limit() && words.get(at) != '\n') {
            at++;
        }
        return Math.min(at + 1, words.limit());
    }
}
