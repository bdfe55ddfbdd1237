package io.orrery.support;

import io.orrery.base.ProblemException;
import io.orrery.headline.Headline;
import java.io.FileInputStream;
import java.io.IOException;
import java.util.HexFormat;

/** Random bits that others cannot guess. SecureRandom reads the same device, but takes 20 ms to load. */
public final class Secrets {
    private static final int STOCK_BYTES = 1024;

    private byte[] stock = new byte[0];
    private int used;

    /** Returns {@code 2 * bytes} hex digits. */
    public static String hex(int bytes) {
        return HexFormat.of().formatHex(read(bytes));
    }

    /** As {@link #hex}, for one who needs many. */
    public synchronized String nextHex(int bytes) {
        if (used + bytes > stock.length) {
            stock = read(Math.max(bytes, STOCK_BYTES));
            used = 0;
        }
        used += bytes;
        return HexFormat.of().formatHex(stock, used - bytes, used);
    }

    private static byte[] read(int count) {
        try (var in = new FileInputStream("/dev/urandom")) {
            byte[] random = new byte[count];
            in.readNBytes(random, 0, count);
            return random;
        } catch (IOException e) {
            throw new ProblemException(
                    Headline.CANNOT_READ.with("/dev/urandom"), Reasons.of(e), "mount /dev, or raise ulimit -n");
        }
    }
}
