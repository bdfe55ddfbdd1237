package io.orrery.wireup.pmi;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.nio.ByteBuffer;

/**
 * A node's part in a barrier, as one array that is read where it lies. Texts have a character for each byte.
 *
 * <pre>
 * the node (4 bytes); then for each pair: the key's length (1), the value's (2), the key, the value
 * </pre>
 */
final class PairBlock {
    private static final int PAIR_HEADER_BYTES = 1 + Short.BYTES;

    /** Takes a key, and where in the block its value is. */
    interface Visitor {
        void visit(String key, int offset, int length);
    }

    private final ByteBuffer block;

    /** @param textBytes the length of all keys and values that will be added */
    PairBlock(int node, int pairs, int textBytes) {
        block = ByteBuffer.allocate(size(pairs, textBytes)).putInt(node);
    }

    static int size(int pairs, int textBytes) {
        return Integer.BYTES + pairs * PAIR_HEADER_BYTES + textBytes;
    }

    void add(String key, byte[] source, int offset, int length) {
        block.put((byte) key.length())
                .putShort((short) length)
                .put(key.getBytes(ISO_8859_1))
                .put(source, offset, length);
    }

    byte[] bytes() {
        return block.array();
    }

    static int nodeOf(byte[] block) {
        return ByteBuffer.wrap(block).getInt();
    }

    static void forEach(byte[] block, Visitor visitor) {
        for (ByteBuffer in = ByteBuffer.wrap(block).position(Integer.BYTES); in.hasRemaining(); ) {
            int keyLength = in.get();
            int length = in.getShort();
            visitor.visit(new String(block, in.position(), keyLength, ISO_8859_1), in.position() + keyLength, length);
            in.position(in.position() + keyLength + length);
        }
    }
}
