package io.orrery.link.transport;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;

/** RFC 2104. To find its own, the JDK loads one security provider after another, which is 4% of a daemon's start. */
final class Hmac {
    private static final int BLOCK_BYTES = 64;
    private static final int INNER_PAD = 0x36;
    private static final int OUTER_PAD = 0x5c;

    private Hmac() {}

    static byte[] sha256(byte[] key, byte[]... message) {
        MessageDigest digest;
        try {
            digest = MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every JDK has SHA-256", e);
        }
        byte[] shortKey = key.length > BLOCK_BYTES ? digest.digest(key) : key;
        digest.update(padded(shortKey, INNER_PAD));
        for (byte[] part : message) {
            digest.update(part);
        }
        byte[] inner = digest.digest();
        digest.update(padded(shortKey, OUTER_PAD));
        return digest.digest(inner);
    }

    private static byte[] padded(byte[] key, int pad) {
        byte[] block = Arrays.copyOf(key, BLOCK_BYTES);
        for (int i = 0; i < block.length; i++) {
            block[i] = (byte) (block[i] ^ pad);
        }
        return block;
    }
}
