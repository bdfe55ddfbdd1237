package io.orrery.head.output;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;

/**
 * Finds one newline after another, eight bytes at a time. With only the quick compiler, that is fast only on an array of
 * longs, so the bytes are copied to one, block by block.
 */
final class LineEnds {
    private static final long LOW_BITS = 0x7f7f7f7f7f7f7f7fL;
    private static final long NEWLINES = 0x0a0a0a0a0a0a0a0aL;
    private static final int BLOCK_WORDS = 256;

    private final byte[] bytes;
    private final int length;
    private final LongBuffer words;
    private final long[] block;
    private int inBlock;
    private int filled;

    /** The index after the bytes that have been looked at. */
    private int seen;

    /** The top bit of each newline of the last word that has not been returned yet. */
    private long found;

    LineEnds(byte[] bytes, int length) {
        this.bytes = bytes;
        this.length = length;
        words = ByteBuffer.wrap(bytes, 0, length).order(ByteOrder.LITTLE_ENDIAN).asLongBuffer();
        block = new long[Math.min(BLOCK_WORDS, words.remaining())];
    }

    /** Returns the index after the next newline, or else the length. */
    int next() {
        while (found == 0) {
            if (inBlock == filled && !refill()) {
                return nextInTail();
            }
            scan();
        }
        int end = seen - Long.BYTES + Long.numberOfTrailingZeros(found) / Byte.SIZE + 1;
        found &= found - 1;
        return end;
    }

    private void scan() {
        long[] source = block;
        long hits = 0;
        int at = inBlock;
        for (int end = filled; hits == 0 && at < end; at++) {
            long word = source[at] ^ NEWLINES;
            hits = ~(((word & LOW_BITS) + LOW_BITS) | word | LOW_BITS);
        }
        seen += (at - inBlock) * Long.BYTES;
        inBlock = at;
        found = hits;
    }

    private boolean refill() {
        inBlock = 0;
        filled = Math.min(block.length, words.remaining());
        words.get(block, 0, filled);
        return filled > 0;
    }

    private int nextInTail() {
        while (seen < length) {
            if (bytes[seen++] == '\n') {
                break;
            }
        }
        return seen;
    }
}
