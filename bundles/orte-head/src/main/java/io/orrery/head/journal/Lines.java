package io.orrery.head.journal;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.orrery.support.json.JsonObject;
import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.zip.CRC32;

/** Turns a record into a line, whose last field is the CRC-32 of all the bytes before that field. */
final class Lines {
    static final int VERSION = 1;

    /** How every line of every version starts. */
    static final String START = "{\"version\":";

    private static final String CHECKSUM = ",\"crc\":\"";
    /** The length of that, of eight digits, and of the closing quote and brace. */
    static final int TRAILER = CHECKSUM.length() + 10;

    private Lines() {}

    static void write(JsonObject record, ByteArrayOutputStream out) {
        byte[] text = record.toString().getBytes(US_ASCII);
        out.write(text, 0, text.length - 1);
        out.writeBytes(trailerOf(text, text.length - 1));
        out.write('\n');
    }

    /** @param length of the line, without its end */
    static boolean isIntact(byte[] line, int length) {
        int body = length - TRAILER;
        return body > 0 && Arrays.equals(line, body, length, trailerOf(line, body), 0, TRAILER);
    }

    private static byte[] trailerOf(byte[] line, int length) {
        var crc = new CRC32();
        crc.update(line, 0, length);
        return (CHECKSUM + HexFormat.of().toHexDigits((int) crc.getValue()) + "\"}").getBytes(US_ASCII);
    }
}
