package io.orrery.linux.process;

import static io.orrery.linux.libc.Libc.GLIBC;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** One process, as /proc/PID/stat describes it. */
public final class ProcessFacts {
    private static final int MILLIS_PER_TICK = 10;

    private final int pid;
    /** Those after the name, which may hold anything. */
    private final String[] fields;

    private ProcessFacts(int pid, String stat) {
        this.pid = pid;
        fields = stat.substring(stat.lastIndexOf(')') + 1).strip().split(" ", 23);
    }

    public static List<ProcessFacts> all() {
        var all = new ArrayList<ProcessFacts>();
        byte[] buffer = new byte[512];
        for (String entry : Objects.requireNonNullElse(new File("/proc").list(), new String[0])) {
            if (!Character.isDigit(entry.charAt(0))) {
                continue;
            }
            try (var in = new FileInputStream("/proc/" + entry + "/stat")) {
                int count = in.read(buffer);
                if (count > 0) {
                    all.add(new ProcessFacts(Integer.parseInt(entry), new String(buffer, 0, count, ISO_8859_1)));
                }
            } catch (IOException e) {
                // It has ended since the listing.
            }
        }
        return all;
    }

    public int pid() {
        return pid;
    }

    public String state() {
        return fields[0];
    }

    public int parent() {
        return Integer.parseInt(fields[1]);
    }

    public int group() {
        return Integer.parseInt(fields[2]);
    }

    public int session() {
        return Integer.parseInt(fields[3]);
    }

    /** Its own time, and that of the children that it has reaped. */
    long cpuMillis() {
        long ticks = 0;
        for (int field = 11; field <= 14; field++) {
            ticks += Long.parseLong(fields[field]);
        }
        return ticks * MILLIS_PER_TICK;
    }

    long residentBytes() {
        return Long.parseLong(fields[21]) * GLIBC.getpagesize();
    }
}
