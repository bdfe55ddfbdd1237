package io.orrery.support;

import io.orrery.base.ProblemException;
import java.io.FileInputStream;
import java.io.IOException;
import java.util.HexFormat;

/** Random bits that others cannot guess. */
public final class Secrets {
    private Secrets() {}

    /** Returns {@code 2 * bytes} hex digits. SecureRandom reads the same device, but takes 20 ms to load. */
    public static String hex(int bytes) {
        try (var in = new FileInputStream("/dev/urandom")) {
            byte[] random = new byte[bytes];
            in.readNBytes(random, 0, bytes);
            return HexFormat.of().formatHex(random);
        } catch (IOException e) {
            throw new ProblemException("cannot read /dev/urandom", Reasons.of(e), "mount /dev, or raise ulimit -n");
        }
    }
}
