package io.orrery.linux.process;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;

/** How much memory this process and its children can have: the machine's, or less if a cgroup says so. */
public final class UsableMemory {
    private static final String TOTAL = "MemTotal:";

    private UsableMemory() {}

    /** Returns bytes, or {@link Long#MAX_VALUE} if nothing tells. */
    public static long here() {
        return under(Path.of("/"));
    }

    /** @param root what has {@code proc} and {@code sys} */
    static long under(Path root) {
        long least = Long.MAX_VALUE;
        for (String line : lines(root.resolve("proc/meminfo"))) {
            if (line.startsWith(TOTAL)) {
                least = bytes(line.substring(TOTAL.length()).replace("kB", ""), 1024);
            }
        }
        for (String line : lines(root.resolve("proc/self/cgroup"))) {
            // ID:CONTROLLERS:PATH, where version 2 names no controller.
            String[] fields = line.split(":", 3);
            if (fields.length == 3 && fields[1].isEmpty()) {
                least = Math.min(least, limit(root.resolve("sys/fs/cgroup"), fields[2], "memory.max"));
            } else if (fields.length == 3 && List.of(fields[1].split(",", -1)).contains("memory")) {
                least = Math.min(
                        least, limit(root.resolve("sys/fs/cgroup/" + fields[1]), fields[2], "memory.limit_in_bytes"));
            }
        }
        return least;
    }

    /** A group is held to the limits of all above it. In a container the mount may begin at its own group, which is then the top. */
    private static long limit(Path mount, String group, String file) {
        long least = Long.MAX_VALUE;
        for (int end = group.length(); end >= 0; end = group.lastIndexOf('/', end - 1)) {
            try {
                for (String line : lines(Path.of(mount.toString(), group.substring(0, end), file))) {
                    least = Math.min(least, bytes(line, 1));
                }
            } catch (InvalidPathException unspellable) {
                // The locale cannot name this group. Those above it still count.
            }
        }
        return least;
    }

    /** What is not a number, such as {@code max}, is no limit. */
    private static long bytes(String number, int unit) {
        try {
            return Math.multiplyExact(Long.parseLong(number.strip()), unit);
        } catch (NumberFormatException | ArithmeticException e) {
            return Long.MAX_VALUE;
        }
    }

    private static List<String> lines(Path file) {
        try {
            return Files.readAllLines(file, StandardCharsets.UTF_8);
        } catch (IOException absent) {
            return List.of();
        }
    }
}
