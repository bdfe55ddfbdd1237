package io.orrery.link.tls;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.orrery.support.Frames;
import java.io.ByteArrayOutputStream;
import java.util.List;

/**
 * The self-signed X.509 certificate of an Ed25519 key. The JDK has no public way to make one. Nothing in it varies but
 * the key, and Ed25519 signs without chance, so all who hold the key arrive at the same bytes.
 */
final class SharedCertificate {
    static final int KEY_BYTES = 32;
    static final int SIGNATURE_BYTES = 64;

    // The tags of DER.
    private static final int INTEGER = 0x02;
    private static final int BIT_STRING = 0x03;
    private static final int OBJECT_ID = 0x06;
    private static final int UTF8_STRING = 0x0c;
    private static final int UTC_TIME = 0x17;
    private static final int GENERALIZED_TIME = 0x18;
    private static final int SEQUENCE = 0x30;
    private static final int SET = 0x31;
    private static final int VERSION = 0xa0;

    private SharedCertificate() {}

    /** Returns the part that is signed. It is valid at all times, since nodes' clocks may be anywhere. */
    static byte[] body(byte[] publicKey) {
        byte[] commonName = der(OBJECT_ID, new byte[] {0x55, 4, 3});
        byte[] name = der(SEQUENCE, der(SET, der(SEQUENCE, commonName, text(UTF8_STRING, "orrery"))));
        return der(
                SEQUENCE,
                der(VERSION, der(INTEGER, new byte[] {2})),
                der(INTEGER, new byte[] {1}),
                ed25519(),
                name,
                der(SEQUENCE, text(UTC_TIME, "500101000000Z"), text(GENERALIZED_TIME, "99991231235959Z")),
                name,
                der(SEQUENCE, ed25519(), bits(publicKey)));
    }

    static byte[] of(byte[] body, byte[] signature) {
        return der(SEQUENCE, body, ed25519(), bits(signature));
    }

    private static byte[] ed25519() {
        return der(SEQUENCE, der(OBJECT_ID, new byte[] {0x2b, 101, 112}));
    }

    private static byte[] text(int tag, String text) {
        return der(tag, text.getBytes(US_ASCII));
    }

    private static byte[] bits(byte[] bytes) {
        return der(BIT_STRING, new byte[1], bytes);
    }

    /** Nothing here has more than 255 bytes. */
    private static byte[] der(int tag, byte[]... parts) {
        byte[] content = Frames.flatten(List.of(parts));
        var element = new ByteArrayOutputStream();
        element.write(tag);
        if (content.length > 127) {
            element.write(0x81);
        }
        element.write(content.length);
        element.writeBytes(content);
        return element.toByteArray();
    }
}
