package io.orrery.linux;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * The umask and resource limits that a process passes on to its children.
 *
 * @param soft by resource number
 */
public record Limits(int umask, List<Long> soft) {
    private static final int RESOURCES = 16;
    private static final int RLIMIT_NOFILE = 7;

    public static Limits ofThisProcess() throws IOException {
        var soft = new ArrayList<Long>();
        for (int resource = 0; resource < RESOURCES; resource++) {
            long[] limits = new long[2];
            Libc.getrlimit(resource, limits);
            soft.add(limits[0]);
        }
        // umask() itself can only read it by changing it, under other threads' feet.
        String status = Files.readString(Path.of("/proc/self/status"), ISO_8859_1);
        int at = status.indexOf("Umask:") + "Umask:".length();
        return new Limits(
                Integer.parseInt(status.substring(at, status.indexOf('\n', at)).strip(), 8), soft);
    }

    /** Takes these as this process's own, as far as its hard limits allow. It keeps all its descriptors. */
    public void apply() {
        Libc.umask(umask);
        for (int resource = 0; resource < soft.size(); resource++) {
            long[] limits = new long[2];
            if (resource != RLIMIT_NOFILE && Libc.getrlimit(resource, limits) == 0) {
                limits[0] = Long.compareUnsigned(soft.get(resource), limits[1]) < 0 ? soft.get(resource) : limits[1];
                Libc.setrlimit(resource, limits);
            }
        }
    }
}
